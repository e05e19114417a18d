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
  expect_match(text_of(plot(fit)), "Not converged: do not rely")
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

# Twelve studies, each with its own cut-off, which hardly matters.
marker <- data.frame(
  study = paste("Study", 1:12), threshold = 20:31, site = c("clinic", "ward"),
  tp = c(33, 36, 30, 34, 29, 33, 31, 27, 32, 28, 30, 26), tn = c(40, 44, 39, 45, 43, 47, 42, 48, 44, 49, 46, 50)
)
marker <- transform(marker, fn = 40 - tp, fp = 60 - tn)
quickly <- function(...) fit_dta(marker, "above", ..., test_name = "M", companions = FALSE, draws = 500)

test_that("a curve is drawn as one, and summarised at the thresholds asked for", {
  needs("nmaplug")
  fit <- quickly(at = c(22.5, 40))
  tables <- summary(fit)
  expect_identical(tables$accuracy$label, c("M>22.5", "M>40 (extrapolated)"))
  expect_identical(tables$accuracy$sensitivity, subset(fit$accuracy, threshold %in% c(22.5, 40))$mean[c(1, 3)])
  expect_identical(tables$best_thresholds$median, fit$best_thresholds$median)
  expect_match(text_of(plot(fit)), "Threshold.*Sensitivity.*Threshold.*Specificity")
  expect_match(text_of(plot(fit, "intervals")), "M>40 (extrapolated)", fixed = TRUE)
  expect_refused(plot(fit, test = "N"), "must be among M")
  expect_identical(unique(quickly(at = "M=25")$ranks$label), "M>25")
})

test_that("the bivariate model has a summary ROC curve and a regression", {
  needs("nmaplug")
  fit <- quickly(model = "bivariate", regress = "site")
  tables <- summary(fit)
  expect_identical(tables$auc$median, fit$parameters$median[fit$parameters$parameter == "auc"])
  expect_identical(tables$regression$estimate, exp(fit$regression$estimate))
  expect_match(text_of(plot(fit)), "1 - specificity")
  expect_refused(plot(fit, "curves"), "curve model")
})

test_that("a misfit comes with a warning, and its plot and summary say so", {
  needs("nmaplug")
  expect_warning(
    fit <- quickly(prior = "published"), "does not fit the tables of M",
    class = "nmaplug_warning"
  )
  expect_match(text_of(plot(fit)), "The model does not fit: do not rely")
  expect_match(attr(summary(fit), "notes")[1], "The model does not fit: do not rely")
})
