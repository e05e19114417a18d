# Handing data and options to the command line, with every label and digit intact.

# The fewest digits that give the same number back.
as_text <- function(values) {
  if (!is.double(values) || is.object(values)) {
    return(enc2utf8(as.character(values)))
  }
  text <- ifelse(is.na(values), NA_character_, sprintf("%.15g", values))
  ifelse(as_numbers(text) == values, text, sprintf("%.17g", values))
}

# R's own parser can miss the last bit of a number; that of jsonlite does not.
as_numbers <- function(text) {
  finite <- grepl("^-?[0-9]", text)
  values <- as.double(replace(text, finite, NA))
  array <- paste0("[", paste(text[finite], collapse = ","), "]")
  values[finite] <- as.double(jsonlite::parse_json(array, simplifyVector = TRUE))
  values
}

quoted <- function(text) {
  ifelse(is.na(text), "", paste0("\"", gsub("\"", "\"\"", text, fixed = TRUE), "\""))
}

# The argument `name` as JSON. jsonlite's own writer would rename a repeated name, and so hide it.
as_json <- function(value, name) {
  if (!length(value)) {
    return("null")
  }
  if (!is.atomic(value) && !is.list(value)) refuse(paste(name, "must be a vector or a list."))
  if (is.list(value)) {
    value <- Filter(length, value)
    items <- vapply(value, as_json, "", name)
  } else if (anyNA(value)) {
    refuse(paste(name, "must not be NA. Leave it out, or give NULL, for the default."))
  } else if (is.logical(value)) {
    items <- tolower(value)
  } else if (is.numeric(value) && all(is.finite(value))) {
    items <- as_text(as.vector(value))
  } else {
    items <- json_text(as_text(value))
  }
  if (!length(items)) {
    "null"
  } else if (any(nzchar(names(value)))) {
    json_object(names(value), items)
  } else if (length(items) == 1) {
    items
  } else {
    paste0("[", toString(items), "]")
  }
}

json_text <- function(text) {
  vapply(enc2utf8(text), jsonlite::toJSON, "", auto_unbox = TRUE, USE.NAMES = FALSE)
}

json_object <- function(keys, items) {
  if (anyNA(keys)) refuse("A name must not be NA.")
  paste0("{", toString(paste0(json_text(keys), ": ", items, recycle0 = TRUE)), "}")
}

# A NULL is written too, so that its name is checked.
options_file <- function(options, path) {
  keys <- as.character(names(options))
  if (sum(nzchar(keys)) < length(options)) refuse("Every option must be named.")
  writeLines(json_object(keys, unlist(Map(as_json, options, keys))), path, useBytes = TRUE)
  path
}

# The FILE argument for `x`, written into the folder `scratch` unless `x` is a file already.
input_file <- function(x, options, scratch) {
  if (is_path(x)) {
    return(normalizePath(x, mustWork = FALSE))
  }
  if (inherits(x, "netmeta")) {
    path <- file.path(scratch, "fit.rds")
    saveRDS(without_bulk(x), path)
  } else if (is.data.frame(x)) {
    path <- file.path(scratch, "data.csv")
    write_sheet(x, path, if (is_word(options[["decimal"]], "comma")) "," else ".")
  } else {
    refuse("`x` must be a data frame, a file name or a netmeta fit.")
  }
  path
}

# Numbers take the decimal `mark` that the sheet will be read with, or 1.234 could become 1234.
write_sheet <- function(x, path, mark) {
  cells <- function(column) {
    quoted(if (is.numeric(column)) chartr(".", mark, as_text(column)) else as_text(column))
  }
  columns <- Filter(function(column) is.atomic(column) && is.null(dim(column)), as.list(x))
  rows <- do.call(paste, c(unname(lapply(columns, cells)), sep = ","))
  writeLines(c(paste(cells(names(columns)), collapse = ","), rows), path, useBytes = TRUE)
}

# What `x` says about itself. The command uses what applies, and puts the user's options first.
defaults_of <- function(x, options) {
  if (inherits(x, "netmeta") || (is.character(x) && any(grepl("[.]rds$", x, ignore.case = TRUE)))) {
    return(list())
  }
  c(
    list(engine = "native"),
    if (is.data.frame(x)) list(decimal = "point", levels = lapply(Filter(is.ordered, as.list(x)), order_of)),
    if (inherits(x, "pairwise")) pairwise_defaults(x, options[["measure"]])
  )
}

# Levels that are numbers in rising order need no more said.
order_of <- function(factor) {
  levels <- setdiff(levels(factor), NA)
  numbers <- suppressWarnings(as.double(levels))
  if (anyNA(numbers) || is.unsorted(numbers)) levels
}

# Its effects are those of its own measure, so any other is computed from its arms.
pairwise_defaults <- function(x, measure) {
  own <- Find(nzchar, attr(x, "sm", exact = TRUE))
  is_other <- length(measure) && length(own) && !is_word(measure, own)
  effects <- attr(x, "varnames") %||% c("TE", "seTE")
  if (is_other && any(c("event1", "mean1") %in% names(x))) effects <- c("", "")
  list(measure = own, columns = c(study = "studlab", effect = effects[1], se = effects[2]))
}

is_word <- function(value, word) identical(tolower(trimws(unlist(value, use.names = FALSE))), tolower(word))

# Most of a fit is matrices over pairs of comparisons. Its call can hold all its data too, and only
# the names of the arguments matter.
without_bulk <- function(fit) {
  is_needed <- grepl("^((TE|seTE|upper)[.](common|random)|data|call)$", names(fit))
  fit[!is_needed & vapply(fit, function(part) is.matrix(part) || !is.atomic(part), NA)] <- NULL
  fit$call <- as.call(c(quote(netmeta), lapply(as.list(fit$call)[-1], function(value) quote(.))))
  fit$data <- Filter(function(column) is.atomic(column) && !is.raw(column), as.list(fit$data))
  fit
}
