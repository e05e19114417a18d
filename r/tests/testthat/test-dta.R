test_that("accuracy is pooled, plotted and reported", {
  needs("nmaplug")
  fit <- fit_dta(studies, c(Score = "below"), companions = FALSE)
  pooled <- fit$accuracy[fit$accuracy$measure == "sensitivity", ]
  crude <- with(studies, tapply(tp, threshold, sum) / tapply(tp + fn, threshold, sum))
  expect_lt(max(abs(pooled$median - crude)), 0.03)

  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(fit), fit)

  needs("quarto")
  path <- write_report(fit, file.path(tempfile(), "review.html"), title = "A title of my own")
  expect_match(readLines(path, warn = FALSE), "A title of my own", all = FALSE)
  unlink(attr(fit, "dir"), recursive = TRUE)
  expect_error(write_report(fit), "folder is gone", class = "nmaplug_input_error")
})

test_that("an unconverged fit is returned with a warning", {
  needs("nmaplug")
  expect_warning(
    fit <- fit_dta(studies, "below", companions = FALSE, draws = 500, max_iterations = 500),
    "did not converge"
  )
  expect_lt(min(fit$diagnostics[c("ess_bulk", "ess_tail")]), 1000)
})

test_that("the constraints are dropped under each spelling", {
  needs("nmaplug")
  studies <- transform(studies, study = 1:10, threshold = rev(threshold))
  for (option in list(list(constrained = FALSE), list(constraints = FALSE), list(no_constraints = TRUE))) {
    fit <- do.call(fit_dta, c(list(studies, "below", companions = FALSE, where = "study != 5"), option))
    pooled <- fit$accuracy[fit$accuracy$measure == "sensitivity", ]
    expect_false(settings_of(fit)$constrained)
    expect_gt(pooled$mean[pooled$threshold == 20], pooled$mean[pooled$threshold == 24])
    expect_identical(nrow(fit$counts), 9L)
  }
})
