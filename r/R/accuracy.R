# What plots and summaries read from a diagnostic fit. Older folders lack some tables.

MEASURES <- c("sensitivity", "specificity")

# Why the estimates cannot be relied on, or "".
unreliable <- function(x) {
  faults <- c(
    if (isFALSE(attr(x, "manifest")$result[["converged"]])) "not converged",
    if (any(x[["fit_check"]]$misfit)) "the model does not fit"
  )
  text <- paste0(paste(faults, collapse = ", and "), ": do not rely on these estimates.")
  if (length(faults)) paste0(toupper(substr(text, 1, 1)), substring(text, 2)) else ""
}

shown_labels <- function(x, labels) {
  paste0(labels, ifelse(labels %in% x$tests$label[x$tests[["extrapolated"]]], " (extrapolated)", ""))
}

# The rows of the labels that are compared: along a curve, only a few.
featured <- function(x, rows) {
  rows <- rows[rows$label %in% x$ranks$label, ]
  rows$label <- shown_labels(x, rows$label)
  rows
}

accuracy_table <- function(x) {
  pooled <- featured(x, x$accuracy)
  sides <- lapply(MEASURES, function(measure) {
    rows <- pooled[pooled$measure == measure, c("mean", "lower", "upper")]
    structure(rows, names = paste0(measure, c("", "_lower", "_upper")))
  })
  data.frame(label = unique(pooled$label), sides, row.names = NULL)
}

summary.nmaplug_accuracy <- function(object, ...) {
  limits <- c("median", "lower", "upper")
  parameters <- object[["parameters"]]
  relative <- object[["relative"]][c("label1", "label2", "measure", limits)]
  if (NROW(relative)) relative[1:2] <- lapply(relative[1:2], shown_labels, x = object)
  slopes <- object[["regression"]][c("covariate", "level", "measure", "estimate", "lower", "upper", "p_value")]
  if (NROW(slopes)) slopes[4:6] <- exp(slopes[4:6])
  manifest <- attr(object, "manifest")
  is_given <- length(unlist(manifest$settings[c("prevalence", "prevalences")])) > 0
  summarised(object, list(
    accuracy = titled(accuracy_table(object), "Pooled sensitivity and specificity: mean and 95% CrI"),
    indices = titled(
      featured(object, object$indices)[c("label", "measure", limits)],
      "Likelihood ratios, diagnostic odds ratio and Youden's index: 95% CrI"
    ),
    heterogeneity = titled(object[["heterogeneity"]], "Total SDs of the logits between studies, and their correlation"),
    best_thresholds = titled(
      object[["best_thresholds"]], "Where Youden's index is highest. If at_edge, it may be higher beyond the data"
    ),
    auc = titled(parameters[parameters$parameter == "auc", c("test", limits)], "Area under the summary ROC curve"),
    relative = titled(relative, "Accuracy of label1 divided by that of label2: 95% CrI"),
    per_1000 = titled(
      featured(object, object$per_1000)[c("prevalence", "label", "measure", "mean", "lower", "upper")],
      "Results in 1,000 people, and predictive values",
      if (!is_given) ", at the studies' quartiles of prevalence, which case-control studies distort"
    ),
    regression = titled(slopes, "Ratio of the odds of a right result, for a unit or a level: 95% CrI"),
    regression_tests = titled(object[["regression_tests"]], "Test of all the slopes of a covariate"),
    deeks = titled(object[["deeks"]], "Deeks' test of funnel asymmetry")
  ), Filter(nzchar, unreliable(object)))
}
