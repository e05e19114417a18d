summary.nmaplug_network <- function(object, ...) summarised(object, network_tables(object))

summary.nmaplug_ranking <- function(object, ...) {
  result <- attr(object, "manifest")$result
  verdict <- if (!is.null(result$hierarchy$obstacle)) {
    paste("There is no hierarchy.", result$hierarchy$obstacle)
  } else if (nzchar(result[["reversal"]] %||% "")) {
    result[["reversal"]]
  } else if (!is.null(result[["leader"]])) {
    paste0("The leader is ", result[["leader"]], ".")
  } else if ("leader" %in% names(result)) {
    "No leader: first place is shared, or the evidence does not separate it from the rest."
  }
  summarised(object, c(list(hierarchy = hierarchy_table(object)), network_tables(object)), verdict)
}

summary.nmaplug_review <- function(object, ...) {
  held <- object$analyses[is.na(object$analyses$obstacle), c("outcome", "analysis")]
  results <- Map(function(outcome, analysis) object$results[[outcome]][[analysis]], held$outcome, held$analysis)
  stacked <- function(class, table_of) {
    tables <- lapply(which(vapply(results, inherits, NA, class)), function(k) {
      rows <- table_of(results[[k]])
      if (NROW(rows)) data.frame(held[k, ], rows, row.names = NULL)
    })
    do.call(rbind, unname(tables))
  }
  effects <- stacked(c("nmaplug_network", "nmaplug_ranking"), function(x) {
    model <- model_of(x)
    rows <- against_reference(x)[c("treatment", "effect", "lower", "upper")]
    data.frame(rows[1], reference = model$reference, measure = model$measure$code, rows[-1])
  })
  hierarchies <- stacked("nmaplug_ranking", function(x) x$abilities[c("treatment", "rank", "share")])
  reversals <- Map(function(x, outcome, analysis) {
    text <- attr(x, "manifest")$result[["reversal"]] %||% unreliable(x)
    if (nzchar(text)) paste0(outcome, ", ", analysis, ": ", text)
  }, results, held$outcome, held$analysis)
  summarised(object, list(
    analyses = titled(object$analyses[names(object$analyses) != "folder"], "Analyses"),
    effects = titled(effects, "Effects against the reference (95% CI)"),
    hierarchies = titled(hierarchies, "Hierarchies"),
    accuracy = titled(stacked("nmaplug_accuracy", accuracy_table), "Pooled sensitivity and specificity: mean and 95% CrI")
  ), unlist(reversals, use.names = FALSE))
}

print.nmaplug_summary <- function(x, digits = 3, ...) {
  for (name in names(x)) {
    writeLines(strwrap(paste0("$", name, ": ", attr(x[[name]], "title")), exdent = 2))
    print(Filter(function(column) !all(is.na(column)), x[[name]]), digits = digits, row.names = FALSE, ...)
    cat("\n")
  }
  writeLines(strwrap(attr(x, "notes"), exdent = 2))
  invisible(x)
}

titled <- function(rows, ...) if (NROW(rows)) structure(`rownames<-`(rows, NULL), title = paste0(...))

summarised <- function(result, tables, verdict = NULL) {
  notes <- Filter(function(note) note$kind %in% c("caution", "excluded"), attr(result, "manifest")$notes)
  notes <- paste("Note:", vapply(notes, `[[`, "", "text"), recycle0 = TRUE)
  structure(Filter(Negate(is.null), tables), notes = c(verdict, notes), class = "nmaplug_summary")
}

network_tables <- function(x) {
  model <- model_of(x)
  limits <- paste0(" (", percent(model$level), " CI", if (model$interval == "t") ", from t", ")")
  effects <- against_reference(x)
  has_predictions <- !all(is.na(effects$predict_lower))
  scores <- x[["metrics"]]
  if (!is.null(scores)) {
    effects <- rbind(effects, NA)
    effects[nrow(effects), c("treatment", "effect")] <- list(model$reference, as.double(model$measure$is_ratio))
    effects$pscore <- scores[[paste0("pscore_", model$main)]][match(effects$treatment, scores$treatment)]
  }
  spread <- lapply(model$heterogeneity[c("tau", "i2", "q", "df", "p_value")], `%||%`, NA_real_)
  tests <- x[["q_decomposition"]]
  c(list(
    effects = titled(
      effects, model$measure$code, " against ", model$reference, limits, ", ", model$name, " model",
      if (has_predictions) paste0(", with ", percent(model$predict_level), " prediction intervals")
    ),
    heterogeneity = if (spread$df > 0) {
      titled(list2DF(spread), "Heterogeneity", if (model$measure$is_ratio) ", with tau on the log scale")
    },
    inconsistency = titled(
      tests[tests$source == "design by treatment" & tests$df > 0, -1], "Design-by-treatment test"
    ),
    small_studies = titled(x[["small_study_test"]], "Slope of the effects on their standard errors", limits)
  ), if (!is.null(x[["regression"]])) regression_tables(x, model, limits))
}

regression_tables <- function(x, model, limits) {
  slopes <- on_natural_scale(x[["regression"]], model, c("estimate", "lower", "upper"))
  change <- if (model$measure$is_ratio) "Ratio of " else "Change in "
  list(
    regression = titled(slopes[names(slopes) != "se"], change, model$measure$code, "s for a unit or a level", limits),
    effects_at = titled(
      facing_reference(x$regression_effects, model),
      model$measure$code, " against ", model$reference, " at values of the covariates", limits
    )
  )
}

hierarchy_table <- function(x) {
  rows <- x$abilities[c("treatment", "rank", "share", "share_lower", "share_upper")]
  ranks <- x[["rank_intervals"]]
  if (!is.null(ranks)) {
    rows[c("rank_lower", "rank_upper")] <- ranks[match(rows$treatment, ranks$treatment), c("lower", "upper")]
  }
  titled(
    rows, "Shares of ability (", percent(ability_level(x)), " CI), from ", attr(x, "manifest")$settings$evidence,
    " evidence", if (!is.null(ranks)) paste0(", with ", percent(model_of(x)$level), " rank intervals")
  )
}
