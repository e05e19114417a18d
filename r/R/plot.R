plot.nmaplug_review <- function(x, ...) {
  refuse("Plot one analysis of the review, as in plot(x$results[[1]]$main).")
}

plot.nmaplug_network <- function(x, ...) {
  manifest <- attr(x, "manifest")
  measure <- manifest$result$trials$measure
  rows <- against_reference(x)
  title <- paste(measure$code, "against", manifest$settings$reference, "(95% CI)")
  null <- as.double(measure$is_ratio)
  axis <- list(xlim = range(rows$lower, rows$upper, null), log = if (measure$is_ratio) "x" else "")
  style <- utils::modifyList(axis, list(...))
  with_labels(rows$treatment, panels = 1, {
    do.call(intervals, c(list(rows$treatment, rows$effect, rows$lower, rows$upper, title), style))
    graphics::abline(v = null, lty = 3)
  })
  invisible(x)
}

# Each other treatment's random-effects estimate on the natural scale, most favourable first.
against_reference <- function(x) {
  manifest <- attr(x, "manifest")
  reference <- manifest$settings$reference
  rows <- x$network[x$network$model == "random", ]
  both_ways <- rbind(
    data.frame(treatment = rows$treatment1, effect = rows$effect, lower = rows$lower, upper = rows$upper),
    data.frame(treatment = rows$treatment2, effect = -rows$effect, lower = -rows$upper, upper = -rows$lower)
  )
  rows <- both_ways[c(rows$treatment2, rows$treatment1) == reference, ]
  if (manifest$result$trials$measure$is_ratio) rows[-1] <- exp(rows[-1])
  rows[order(rows$effect, decreasing = manifest$settings$better == "higher"), ]
}

plot.nmaplug_ranking <- function(x, ...) {
  if (nrow(x$abilities) == 0) {
    fail(paste("There is no hierarchy to plot.", attr(x, "manifest")$result$hierarchy$obstacle))
  }
  with_labels(x$abilities$treatment, panels = 1, {
    rows <- x$abilities
    intervals(rows$treatment, rows$log_ability, rows$lower, rows$upper, "Log-ability (95% CI)", ...)
    graphics::abline(v = 0, lty = 3)
  })
  invisible(x)
}

plot.nmaplug_accuracy <- function(x, ...) {
  converged <- attr(x, "manifest")$result$converged
  with_labels(x$accuracy$label, panels = 2, {
    for (measure in c("sensitivity", "specificity")) {
      rows <- x$accuracy[x$accuracy$measure == measure, ]
      title <- paste0("Pooled ", measure, " (95% CrI)", if (!converged) ", NOT CONVERGED")
      intervals(rows$label, rows$mean, rows$lower, rows$upper, title, ...)
    }
  })
  invisible(x)
}

# Draw with a left margin that is wide enough for the labels.
with_labels <- function(labels, panels, drawing) {
  room <- max(graphics::strwidth(labels, "inches")) + 0.35
  before <- graphics::par(mfrow = c(1, panels), mai = c(0.9, room, 0.5, 0.2))
  on.exit(graphics::par(before))
  drawing
}

intervals <- function(labels, estimate, lower, upper, axis_title, ...) {
  at <- rev(seq_along(labels))
  defaults <- list(
    x = estimate, y = at, xlim = range(lower, upper), ylim = range(at) + c(-0.5, 0.5),
    xlab = axis_title, ylab = "", yaxt = "n", pch = 15, bty = "n"
  )
  do.call(graphics::plot, utils::modifyList(defaults, list(...)))
  graphics::segments(lower, at, upper, at)
  graphics::axis(2, at, labels, las = 1, tick = FALSE, gap.axis = -1)
}
