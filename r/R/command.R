# Running the command line. No shell is involved, so labels stay text.

command <- function() {
  words <- getOption("nmaplug.command", unname(Sys.which("nmaplug")))
  if (!nzchar(Sys.which(words[1]))) {
    fail(paste(
      "The nmaplug command was not found. Install the Python package, and put it on the PATH or",
      "say where it is: options(nmaplug.command = c(\"python3\", \"nmaplug/run.py\", \"nmaplug\"))."
    ))
  }
  words
}

fail <- function(message, class = NULL) {
  stop(errorCondition(message, class = c(class, "nmaplug_error")))
}

refuse <- function(message) fail(message, "nmaplug_input_error")

caution <- function(message) warning(warningCondition(message, class = "nmaplug_warning"))

is_progress <- function(lines) grepl("^\\[[0-9]+/[0-9]+\\] ", lines)

# Returns the lines printed. A status of 1 with no error means "finished, but unconverged".
run <- function(arguments, options) {
  words <- command()
  file <- tempfile("nmaplug-options", fileext = ".json")
  on.exit(unlink(file))
  done <- processx::run(
    words[1], enc2utf8(c(words[-1], arguments, "--options-file", options_file(options, file))),
    error_on_status = FALSE, encoding = "UTF-8", cleanup_tree = TRUE,
    env = c("current", PYTHONUTF8 = "1"),
    stderr_line_callback = function(line, process) if (is_progress(line)) message(line)
  )
  lines <- Filter(Negate(is_progress), strsplit(done$stderr, "\r?\n")[[1]])
  warnings <- sub("^Warning: ", "", grep("^Warning: ", lines, value = TRUE))
  for (text in warnings) caution(text)
  printed <- strsplit(done$stdout, "\r?\n")[[1]]
  error <- grep("^(Error: |Traceback |Aborted!)", lines)[1]
  is_unconverged <- done$status %in% 1 && is.na(error) && any(startsWith(printed, "Result: "))
  if (!done$status %in% 0 && !is_unconverged) {
    text <- paste(lines[seq_along(lines) >= max(error, 1, na.rm = TRUE)], collapse = "\n")
    if (!nzchar(text)) text <- paste0("nmaplug stopped with the status ", done$status, ".")
    (if (done$status %in% 2) refuse else fail)(sub("^Error: ", "", text))
  }
  printed
}

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value
