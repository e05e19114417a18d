# Reading a result folder. Each file is read once, and only what has the right hash is used.

read_result <- function(dir) {
  if (!is_path(dir)) refuse("`dir` must be the name of a folder.")
  # A folder that is being saved into can change while it is read.
  for (pause in c(0.01, 0.02, 0.05, 0.1)) {
    result <- tryCatch(read_saved(dir), nmaplug_changed = function(error) Sys.sleep(pause))
    if (!is.null(result)) {
      return(result)
    }
  }
  read_saved(dir)
}

# The result in `root`, or that analysis of its review whose files begin with `prefix`.
read_saved <- function(root, prefix = "", content = current(root, "manifest.json")) {
  manifest <- checked_manifest(content, root, prefix)
  files <- Map(checked_file, paste0(prefix, names(manifest$files)), manifest$files, root)
  names(files) <- names(manifest$files)
  is_table <- startsWith(names(files), "tables/")
  result <- Map(function(file, about) read_table(file, about$columns), files[is_table], manifest$files[is_table])
  names(result) <- sub("^tables/(.*)[.]csv$", "\\1", names(result))
  if (manifest$kind == "review") {
    result$results <- by_name(manifest$result$questions, function(question) {
      by_name(question$analyses, function(analysis) {
        folder <- analysis[["folder"]]
        if (!is.null(folder)) read_saved(root, paste0(folder, "/"), files[[paste0(folder, "/manifest.json")]])
      })
    })
  }
  structure(
    result,
    manifest = manifest, dir = normalizePath(file.path(root, prefix), mustWork = FALSE),
    class = c(paste0("nmaplug_", manifest$kind), "nmaplug_result")
  )
}

by_name <- function(records, read) structure(lapply(records, read), names = vapply(records, `[[`, "", "name"))

checked_manifest <- function(content, root, prefix) {
  manifest <- parsed(content)
  if (!identical(manifest[["format"]], "nmaplug result")) {
    refuse(paste(root, "is not a result folder of nmaplug."))
  }
  newer <- paste(root, "has a newer format. Upgrade this package.")
  if (identical(manifest[["format_version"]], 1L)) {
    recorded <- parsed(current(root, ".nmaplug-files.json"))[["manifest.json"]]
    is_sound <- is.null(recorded) || !is.null(as_written(content, recorded))
  } else if (identical(manifest[["format_version"]], 2L)) {
    # The checksum comes last, and is that of the same text with an empty one.
    unsealed <- sub('("checksum": ")[0-9a-f]*("\\s*}\\s*)$', "\\1\\2", rawToChar(content), useBytes = TRUE)
    is_sound <- !is.null(as_written(charToRaw(unsealed), manifest[["checksum"]]))
  } else {
    refuse(newer)
  }
  if (!is_sound) changed(root, paste0(prefix, "manifest.json"))
  # A part's version rises when an earlier release would misread it.
  if (any(unlist(lapply(Filter(is.list, manifest$result), `[[`, "version")) > 1)) refuse(newer)
  manifest
}

checked_file <- function(name, about, root) {
  is_inside <- !grepl("(^|[/\\\\])[.][.]([/\\\\]|$)", name)
  as_written(if (is_inside) current(root, name), about[["sha256"]]) %||% changed(root, name)
}

changed <- function(root, name) {
  fail(paste(
    file.path(root, name), "is missing or has changed since it was saved, so its numbers cannot be",
    "trusted. Restore it, or run the analysis again."
  ), c("nmaplug_changed", "nmaplug_input_error"))
}

# The committed bytes of a file, wherever it is on its way into the folder; or NULL.
current <- function(root, name) {
  pending <- file.path(root, ".nmaplug-pending")
  for (path in file.path(c(pending, root, pending), name)) {
    content <- if (file.exists(path)) or_null(suppressWarnings(readBin(path, "raw", file.size(path))))
    if (!is.null(content)) {
      return(content)
    }
  }
}

# The bytes that have this hash, or NULL. A checkout may have changed their line ends.
as_written <- function(content, hash) {
  matches <- function() identical(digest::digest(content, "sha256", serialize = FALSE), hash)
  if (is.null(content) || matches()) {
    return(content)
  }
  content <- content[!(content == 13 & c(content[-1] == 10, FALSE))]
  if (matches()) content
}

as_utf8 <- function(content) `Encoding<-`(rawToChar(content), "UTF-8")

# NULL unless the bytes are a JSON object or array.
parsed <- function(content) Find(is.list, list(or_null(jsonlite::parse_json(as_utf8(content)))))

or_null <- function(value) tryCatch(value, error = function(error) NULL)

read_table <- function(content, columns) {
  text <- utils::read.csv(
    text = sub("\n$", "", as_utf8(content)),
    colClasses = "character", na.strings = "", check.names = FALSE, blank.lines.skip = FALSE
  )
  typed <- Map(as_column, text, columns)
  list2DF(structure(typed, names = vapply(columns, `[[`, "", "name")))
}

as_column <- function(text, column) {
  # An apostrophe guards text that a spreadsheet would take for a formula.
  unguarded <- sub("^'", "", text)
  switch(tolower(gsub("[0-9]", "", column$type)),
    float = as_numbers(text),
    int = as.integer(text),
    bool = ,
    boolean = text == "True",
    category = factor(unguarded, unlist(column$levels), ordered = column$ordered),
    unguarded
  )
}

print.nmaplug_result <- function(x, ...) {
  cat(attr(x, "manifest")$summary, "", sep = "\n")
  writeLines(strwrap(paste("Tables:", toString(names(Filter(is.data.frame, unclass(x))))), exdent = 2))
  invisible(x)
}
