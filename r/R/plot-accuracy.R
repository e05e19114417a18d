BLUE <- "#0b5394"
TINT <- "#b4cbe3"
ORANGE <- "#d55e00"

plot.nmaplug_accuracy <- function(x, type = NULL, test = NULL, ...) {
  drawings <- list(curves = draw_curves, roc = draw_roc, intervals = draw_pooled)
  model <- attr(x, "manifest")$settings[["model"]] %||% "thresholds"
  type <- type %||% c(curve = "curves", bivariate = "roc", thresholds = "intervals")[[model]]
  if (!isTRUE(type %in% names(drawings))) refuse('`type` must be "curves", "roc" or "intervals".')
  if (type == "curves" && model != "curve") refuse("Only the curve model has accuracy against the threshold.")
  known <- unique(if (type == "curves") x$curves$test else x$tests$test)
  if (!all(test %in% known)) refuse(paste0("`test` must be among ", toString(known), "."))
  before <- graphics::par(c("mfrow", "omi", "mai"))
  on.exit(graphics::par(before))
  graphics::par(omi = c(0, 0, 0.3 * nzchar(unreliable(x)), 0))
  drawings[[type]](x, if (length(test)) test else known, ...)
  invisible(x)
}

# On the page of the panel just drawn.
banner <- function(x) {
  text <- unreliable(x)
  if (nzchar(text)) graphics::mtext(text, outer = TRUE, font = 2, cex = 0.85, col = ORANGE)
}

panel <- function(defaults, ...) {
  usual <- list(type = "n", ylim = c(0, 1), bty = "n", las = 1)
  do.call(graphics::plot, utils::modifyList(c(defaults, usual), list(...)))
}

band <- function(at, rows) graphics::polygon(c(at, rev(at)), c(rows$lower, rev(rows$upper)), col = TINT, border = NA)

studies_at <- function(x, y, study) {
  for (own in split(seq_along(study), study)) graphics::lines(x[own], y[own], col = "grey55", lwd = 0.5)
  graphics::points(x, y, col = "grey30", cex = 0.6)
}

draw_pooled <- function(x, tests, ...) {
  pooled <- featured(x, x$accuracy[x$accuracy$test %in% tests, ])
  with_labels(pooled$label, panels = 2, {
    for (measure in MEASURES) {
      rows <- pooled[pooled$measure == measure, ]
      intervals(rows$label, rows$mean, rows$lower, rows$upper, paste0("Pooled ", measure, " (95% CrI)"), ...)
    }
    banner(x)
  })
}

draw_curves <- function(x, tests, ...) {
  graphics::par(mfrow = c(min(length(tests), 3), 2), mar = c(4, 4, 2, 1))
  for (k in seq_along(tests)) {
    for (measure in MEASURES) draw_curve(x, tests[k], measure, ...)
    if (k %% 3 == 1) banner(x)
  }
}

draw_curve <- function(x, test, measure, ...) {
  line <- x$curves[x$curves$test == test & x$curves$measure == measure, ]
  pooled <- featured(x, x$accuracy[x$accuracy$test == test & x$accuracy$measure == measure, ])
  tables <- x$observed[x$observed$test == test, ]
  span <- range(line$threshold, pooled$threshold)
  panel(list(
    x = span, y = 0:1, main = test, xlab = "Threshold", ylab = sub("^s", "S", measure),
    log = if (span[1] > 0 && span[2] >= 10 * span[1]) "x" else ""
  ), ...)
  band(line$threshold, line)
  studies_at(tables$threshold, tables[[measure]], tables$study)
  graphics::matlines(line$threshold, line[c("mean", "predict_lower", "predict_upper")], col = BLUE, lty = c(1, 2, 2), lwd = c(2, 1, 1))
  graphics::abline(v = x$best_thresholds$median[x$best_thresholds$test == test], col = ORANGE, lty = 4)
  graphics::segments(pooled$threshold, pooled$lower, y1 = pooled$upper)
  graphics::points(pooled$threshold, pooled$mean, pch = 23, bg = ifelse(pooled$extrapolated, "white", "black"))
  if (measure == "specificity") {
    keys <- seq_len(3 + any(pooled$extrapolated))
    graphics::legend(
      if (line$mean[1] < line$mean[nrow(line)]) "bottomright" else "bottomleft",
      c("Pooled, with 95% CrI", "95% prediction", "Best threshold", "Extrapolated")[keys],
      col = c(BLUE, BLUE, ORANGE, "black"), lty = c(1, 2, 4, NA)[keys], pch = c(NA, NA, NA, 5)[keys], bty = "n", cex = 0.7
    )
  }
}

draw_roc <- function(x, tests, ...) {
  graphics::par(mfrow = rev(grDevices::n2mfrow(min(length(tests), 6))), mar = c(4, 4, 2, 1))
  for (k in seq_along(tests)) {
    panel(list(x = 0:1, y = 0:1, main = tests[k], xlab = "1 - specificity", ylab = "Sensitivity"), ...)
    graphics::abline(0, 1, col = "grey80")
    line <- x[["sroc"]][x[["sroc"]]$test == tests[k], ]
    if (NROW(line)) {
      band(1 - line$specificity, line)
      graphics::lines(1 - line$specificity, line$mean, lwd = 2)
    }
    tables <- x$observed[x$observed$test == tests[k], ]
    studies_at(1 - tables$specificity, tables$sensitivity, tables$study)
    labels <- unique(x$ranks$label[x$ranks$test == tests[k]])
    shapes <- rep_len(c(16, 15, 17, 18), length(labels))
    for (i in seq_along(labels)) draw_point(x, labels[i], shapes[i])
    graphics::legend(
      "bottomright", c(shown_labels(x, labels), "95% credible region", "95% prediction region"),
      pch = c(shapes, NA, NA), lty = c(rep(NA, length(labels)), 1, 2), col = BLUE, bty = "n", cex = 0.7
    )
    if (k %% 6 == 1) banner(x)
  }
}

draw_point <- function(x, label, shape) {
  for (region in c("credible", "prediction")) {
    outline <- x$regions[x$regions$label == label & x$regions$region == region, ]
    graphics::lines(1 - outline$specificity, outline$sensitivity, col = BLUE, lty = 1 + (region == "prediction"))
  }
  means <- x$accuracy$mean[x$accuracy$label == label]
  graphics::points(1 - means[2], means[1], pch = shape, col = BLUE, cex = 1.3)
}
