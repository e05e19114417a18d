plot.nmaplug_review <- function(x, ...) {
  refuse("Plot one analysis of the review, as in plot(x$results[[1]]$main).")
}

plot.nmaplug_network <- function(x, ...) {
  model <- model_of(x)
  measure <- model$measure
  rows <- against_reference(x)
  title <- paste0(measure$code, " against ", model$reference, " (", percent(model$level), " CI), ", model$name, " model")
  null <- as.double(measure$is_ratio)
  axis <- list(xlim = range(rows$lower, rows$upper, null), log = if (measure$is_ratio) "x" else "")
  style <- utils::modifyList(axis, list(...))
  with_labels(rows$treatment, panels = 1, {
    do.call(intervals, c(list(rows$treatment, rows$effect, rows$lower, rows$upper, title), style))
    graphics::abline(v = null, lty = 3)
  })
  invisible(x)
}

plot.nmaplug_ranking <- function(x, ...) {
  manifest <- attr(x, "manifest")
  if (nrow(x$abilities) == 0) fail(paste("There is no hierarchy to plot.", manifest$result$hierarchy$obstacle))
  title <- paste0("Log-ability (", percent(ability_level(x)), " CI)")
  reversal <- wrapped(manifest$result[["reversal"]])
  with_labels(x$abilities$treatment, panels = 1, {
    rows <- x$abilities
    graphics::par(omi = c(0, 0, length(reversal) * graphics::par("csi"), 0))
    intervals(rows$treatment, rows$log_ability, rows$lower, rows$upper, title, ...)
    graphics::abline(v = 0, lty = 3)
    if (length(reversal)) {
      graphics::mtext(reversal, line = rev(seq_along(reversal)) - 2, outer = TRUE, font = 2, cex = 0.85)
    }
  })
  invisible(x)
}

# Lines that fit across the device. Too many would leave no room for the plot, so they become a warning.
wrapped <- function(text) {
  if (!nzchar(text %||% "")) {
    return(character())
  }
  size <- graphics::par("din")
  across <- graphics::strwidth(text, "inches", font = 2, cex = 0.85)
  lines <- strwrap(text, 0.85 * nchar(text) * size[1] / across)
  room <- max(2, floor(size[2] / 3 / graphics::par("csi")))
  if (length(lines) <= room) {
    return(lines)
  }
  caution(text)
  c(lines[seq_len(room - 1)], "... The warning names them all.")
}

# Draw with a left margin that is wide enough for the labels.
with_labels <- function(labels, panels, drawing) {
  room <- max(graphics::strwidth(labels, "inches")) + 0.35
  before <- graphics::par(mfrow = c(1, panels), omi = graphics::par("omi"), mai = c(0.9, room, 0.5, 0.2))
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
