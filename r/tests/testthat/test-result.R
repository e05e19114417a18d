copy_of <- function(folder) {
  dir.create(copy <- tempfile())
  file.copy(list.files(folder, all.files = TRUE, full.names = TRUE, no.. = TRUE), copy, recursive = TRUE)
  copy
}

replace_in <- function(path, old, new) {
  text <- rawToChar(readBin(path, "raw", file.size(path)))
  writeBin(charToRaw(gsub(old, new, text, fixed = TRUE, useBytes = TRUE)), path)
}

# The tables alone, also those of a review's analyses.
tables_of <- function(x) if (is.data.frame(x)) x else lapply(x, tables_of)

format_1 <- function(kind) {
  folder <- Sys.getenv("NMAPLUG_FORMAT_1")
  skip_if(!nzchar(folder), "NMAPLUG_FORMAT_1 does not name the folder of old results")
  file.path(folder, kind)
}

expect_careful <- function(folder, table) {
  tables <- tables_of(read_result(folder))

  windows <- copy_of(folder)
  for (path in list.files(windows, "[.](csv|json)$", all.files = TRUE, full.names = TRUE, recursive = TRUE)) {
    replace_in(path, "\n", "\r\n")
  }
  expect_identical(tables_of(read_result(windows)), tables)

  # A save that was cut short: new files are pending, and old ones are still in their places.
  cut_short <- copy_of(folder)
  for (name in c("manifest.json", table)) {
    pending <- file.path(cut_short, ".nmaplug-pending", name)
    dir.create(dirname(pending), showWarnings = FALSE, recursive = TRUE)
    file.rename(file.path(cut_short, name), pending)
    writeLines("old", file.path(cut_short, name))
  }
  expect_identical(tables_of(read_result(cut_short)), tables)

  edited <- copy_of(folder)
  replace_in(file.path(edited, table), "0.", "1.")
  expect_refused(read_result(edited), paste(table, "is missing or has changed"))
  unlink(file.path(edited, table))
  expect_refused(read_result(edited), paste(table, "is missing or has changed"))
  replace_in(file.path(edited, "manifest.json"), '"summary": "', '"summary": "Edited. ')
  expect_refused(read_result(edited), "manifest.json is missing or has changed")
  writeLines('{"format": "nmaplug result", "format_version": 3}', file.path(edited, "manifest.json"))
  expect_refused(read_result(edited), "newer format")
  writeLines('{"format": "nmap', file.path(edited, "manifest.json"))
  expect_refused(read_result(edited), "not a result folder")
}

test_that("format 2 is read only as it was saved", {
  needs("nmaplug")
  review <- suppressMessages(run_review(review_file(response)))
  expect_careful(attr(review, "dir"), "analyses/1-response/main/tables/network.csv")
  expect_careful(attr(fit_network(arms, "higher", measure = "OR"), "dir"), "tables/network.csv")
})

test_that("format 1 is read only as it was saved", {
  expect_careful(format_1("ranking"), "tables/abilities.csv")
  expect_careful(format_1("accuracy"), "tables/accuracy.csv")

  unlink(file.path(folder <- copy_of(format_1("ranking")), ".nmaplug-files.json"))
  ranking <- read_result(folder)
  expect_equal(sum(ranking$abilities$share), 1)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_no_error(plot(ranking))
  expect_named(summary(ranking), c("hierarchy", "effects", "heterogeneity", "inconsistency"))
  expect_no_error(plot(read_result(format_1("accuracy"))))
})

test_that("a folder that changes while it is read is read again", {
  needs("nmaplug")
  network <- fit_network(lettered, "higher", measure = "OR")
  misses <- 2
  real <- current
  local_mocked_bindings(current = function(root, name) {
    if (name != "tables/network.csv" || (misses <<- misses - 1) < 0) real(root, name)
  })
  expect_identical(read_result(attr(network, "dir")), network)
})
