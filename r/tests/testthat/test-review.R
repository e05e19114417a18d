test_that("a review relays its progress, and holds each analysis", {
  needs("nmaplug")
  path <- review_file(
    response, "mcid = 1.2",
    "[[sensitivity]]", 'name = "No D"', 'where = "treatment != D"',
    "[[sensitivity]]", 'name = "No"', 'where = "treatment != A"'
  )
  progress <- capture_messages(review <- run_review(path, where = "week <= 12"))
  expect_identical(progress, paste0("[", 1:3, "/3] Response: ", c("main", "No D", "No"), "\n"))
  expect_named(review, c("analyses", "effects", "accuracy", "summary_of_findings", "results"))
  expect_identical(review$analyses$studies, c(5L, 3L, NA))
  expect_identical(nrow(review$accuracy), 0L)
  expect_output(print(review), "Sensitivity analysis: No D.*Tables: analyses, effects, accuracy, summary_of_findings$")
  expect_refused(plot(review), "one analysis")

  main <- review$results[["Response"]][["main"]]
  alone <- rank_treatments(lettered, 1.2, "higher", measure = "OR", reference = "A", where = "week <= 12")
  expect_identical(main$abilities, alone$abilities)
  expect_identical(read_result(attr(main, "dir")), main)
  expect_null(review$results$Response$No)

  needs("quarto")
  path <- write_report(review, tempfile(), to = "html", author = c("Group A, methods", "Group B, data"))
  expect_match(readLines(path, warn = FALSE), "Group B, data", all = FALSE)
})

test_that("an unconverged analysis of a review is named in a warning", {
  needs("nmaplug")
  path <- review_file(
    response, "[[accuracy]]", 'name = "Screening"', 'data = "tests.csv"', 'positive = "below"',
    "companions = false", "draws = 500", "max_iterations = 500"
  )
  expect_warning(review <- suppressMessages(run_review(path)), "Screening, main: Sampling did not converge")
  expect_identical(unique(review$accuracy$converged), FALSE)
})

test_that("mistakes in a review file are input errors", {
  needs("nmaplug")
  expect_refused(run_review(review_file(response, "mcdi = 1.2")), 'Did you mean "mcid"')
  expect_refused(run_review(lettered), "name of a review file")
})

# A stand-in for the command, which runs these lines of R.
with_command <- function(lines, code) {
  writeLines(lines, script <- tempfile(fileext = ".R"))
  before <- options(nmaplug.command = c(file.path(R.home("bin"), "Rscript"), "--vanilla", script))
  on.exit(options(before))
  code
}

test_that("progress arrives while the command still runs", {
  flag <- tempfile()
  waiting <- sprintf("for (k in 1:200) if (file.exists(%s)) quit() else Sys.sleep(0.05)", deparse(flag))
  with_command(c('message("[1/1] A: main")', waiting, "quit(status = 3)"), {
    expect_message(withCallingHandlers(run("review", list()), message = function(m) file.create(flag)), "A: main")
  })
})

test_that("a crash after saving is not taken for an unconverged fit", {
  with_command(c('cat("Result: here\\n")', 'message("Traceback (most recent call last):")', "quit(status = 1)"), {
    expect_error(run("review", list()), "Traceback", class = "nmaplug_error")
  })
})
