# Handing an analysis back to netmeta.

as_netmeta <- function(x, outcome = NULL, analysis = "main") {
  if (inherits(x, "nmaplug_review")) x <- analysis_in(x, outcome, analysis)
  if (!inherits(x, c("nmaplug_network", "nmaplug_ranking"))) {
    refuse("`x` must be a network, a ranking, or a review with an analysis of treatments.")
  }
  if (!requireNamespace("netmeta", quietly = TRUE)) fail('This needs netmeta: install.packages("netmeta").')
  model <- model_of(x)
  if (!model$method %in% c("iv", "penalised")) refuse("This result came from netmetabin(). Use that fit itself.")

  data <- netmeta_data(x, model)
  columns <- sapply(intersect(NETMETA_COLUMNS, names(data)), as.name)
  fit <- eval(as.call(c(quote(netmeta::netmeta), columns, data = quote(data), netmeta_settings(model))))
  require_same_estimates(fit, main_rows(x$network, model), model$main)
  if (model$method == "penalised") only_random_effects(fit, model$heterogeneity) else fit
}

NETMETA_ARMS <- c(events = "event", n = "n", mean = "mean", sd = "sd", time = "time")
NETMETA_COLUMNS <- c("TE", "seTE", "treat1", "treat2", "studlab", outer(NETMETA_ARMS, 1:2, paste0))

analysis_in <- function(review, outcome, analysis) {
  chosen <- function(name, among, what) {
    if (!is_path(name) || !name %in% names(among)) {
      refuse(paste0("`", what, "` must be one of: ", toString(dQuote(names(among), FALSE)), "."))
    }
    among[[name]]
  }
  if (is.null(outcome) && length(review$results) == 1) outcome <- names(review$results)
  chosen(analysis, chosen(outcome, review$results, "outcome"), "analysis") %||%
    refuse("That analysis has no result. The review's table `analyses` says why.")
}

# Least squares on the working contrasts of a penalised model gives that model's estimates.
netmeta_data <- function(x, model) {
  rows <- if (model$method == "penalised") main_rows(x$working_contrasts, model) else x$contrasts
  data <- data.frame(
    studlab = rows$study, treat1 = rows$treatment1, treat2 = rows$treatment2, TE = rows$effect, seTE = rows$se
  )
  for (side in 1:2) {
    arm <- match(paste0(data$studlab, "\n", data[[1 + side]]), paste0(x$arms$study, "\n", x$arms$treatment))
    for (role in intersect(names(NETMETA_ARMS), names(x$arms))) {
      data[[paste0(NETMETA_ARMS[[role]], side)]] <- x$arms[[role]][arm]
    }
  }
  covariates <- setdiff(names(x$covariates)[-1], c(NETMETA_COLUMNS, "data"))
  cbind(data, x$covariates[match(data$studlab, x$covariates$study), covariates, drop = FALSE], row.names = NULL)
}

netmeta_settings <- function(model) {
  spread <- model$heterogeneity
  has_t <- "method.random.ci" %in% names(formals(netmeta::netmeta))
  if (model$interval == "t" && !has_t) {
    caution("The analysis has intervals from t, which need netmeta 3.6 or later. This fit has Wald intervals.")
  }
  Filter(Negate(is.null), list(
    sm = model$measure$code, common = model$main == "common", random = model$main == "random",
    level.ma = model$level, level.predict = model$predict_level, reference.group = model$reference,
    small.values = if (!is.null(model$better)) c(higher = "undesirable", lower = "desirable")[[model$better]],
    # netmeta's own REML and ML ignore or mishandle the covariance within multi-arm studies.
    method.tau = "DL", tau.preset = if (spread$estimator != "DL" || model$method == "penalised") spread$tau,
    method.random.ci = if (model$interval == "t" && has_t && spread$df > 0) "t-dist"
  ))
}

require_same_estimates <- function(fit, rows, main) {
  pairs <- cbind(rows$treatment1, rows$treatment2)
  gaps <- cbind(fit[[paste0("TE.", main)]][pairs] - rows$effect, fit[[paste0("seTE.", main)]][pairs] - rows$se)
  if (!isTRUE(all(abs(gaps) <= 1e-6 * rows$se))) {
    fail(paste(
      "netmeta does not reproduce these estimates, as happens in very large or very small units.",
      "Rescale the outcome so that its standard errors are nearer to 1, and run the analysis again."
    ))
  }
}

# The common-effect model has working contrasts of its own, and Q comes from those.
only_random_effects <- function(fit, spread) {
  is_common <- grepl("^(TE|seTE|lower|upper|statistic|pval)([.](nma|direct|indirect))?[.](common|fixed)$", names(fit))
  is_of_q <- grepl("^((pval[.])?Q([.](heterogeneity|inconsistency))?|((lower|upper)[.])?I2)$", names(fit))
  fit[is_common | is_of_q] <- lapply(unclass(fit)[is_common | is_of_q], `*`, NA_real_)
  if (spread$df > 0) fit[c("Q", "pval.Q", "I2")] <- spread[c("q", "p_value", "i2")]
  fit
}
