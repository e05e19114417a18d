run_review <- function(path, ..., dir = tempfile("nmaplug")) {
  options <- with_abbreviations(list(...))
  if (!is_path(path)) refuse("`path` must be the name of a review file.")
  analyse("review", path, options, dir)
}

fit_network <- function(x, better = NULL, ..., dir = tempfile("nmaplug")) {
  options <- with_abbreviations(list(better = better, ...))
  analyse("network", x, options, dir)
}

rank_treatments <- function(x, mcid = NULL, better = NULL, ..., dir = tempfile("nmaplug")) {
  options <- with_abbreviations(list(mcid = mcid, better = better, ...))
  analyse("rank", x, options, dir)
}

fit_dta <- function(x, positive = NULL, ..., dir = tempfile("nmaplug")) {
  options <- with_abbreviations(list(positive = positive, ...))
  analyse("dta", x, options, dir)
}

write_report <- function(x, file = "appendix.html", ...) {
  options <- with_abbreviations(list(...))
  if (!is_path(file)) refuse("`file` must be the name of a file.")
  results <- if (inherits(x, "nmaplug_result")) list(x) else as.list(x)
  printed <- run(c("report", vapply(results, folder_of, ""), "--output", path.expand(file)), options)
  invisible(sub("^Appendix: ", "", grep("^Appendix: ", printed, value = TRUE)))
}

# R takes `bet =` for `better =`. Such a name joins the caller's options, where it is unknown.
with_abbreviations <- function(options) {
  caller <- sys.parent()
  written <- names(match.call(function(...) NULL, sys.call(caller), envir = parent.frame(2)))
  options[setdiff(written, c("", names(options), names(formals(sys.function(caller)))))] <- list(NULL)
  options
}

analyse <- function(verb, x, options, dir) {
  if (!is_path(dir)) refuse("`dir` must be the name of a folder.")
  dir.create(scratch <- tempfile("nmaplug-input"))
  on.exit(unlink(scratch, recursive = TRUE))
  input <- input_file(x, options, scratch)
  defaults <- options_file(defaults_of(x, options), file.path(scratch, "defaults.json"))
  keep <- if (!is_path(x)) "--keep-input"
  run(c(verb, input, keep, "--output", path.expand(dir), "--defaults-file", defaults), options)
  read_result(dir)
}

is_path <- function(x) is.character(x) && length(x) == 1 && !is.na(x) && nzchar(x)

# A result's folder, which must still hold that result.
folder_of <- function(result) {
  if (is_path(result)) {
    return(normalizePath(result, mustWork = FALSE))
  }
  dir <- attr(result, "dir") %||% refuse("`x` must be a result, its folder, or a list of those.")
  if (!identical(parsed(current(dir, "manifest.json")), attr(result, "manifest"))) {
    refuse(paste(
      "This result's folder is gone, or now holds another result.",
      "Run the analysis again, with a lasting `dir` of its own."
    ))
  }
  dir
}
