# The network model in metafor, on each study's contrasts with its first arm. The effects are those of
# the first treatment against each other. With `covariates`, a matrix with a row for each study in order,
# the slopes of the others against the first follow: one for all of them if `common`, else one for each.
network_fit <- function(contrasts, treatments, method, covariates = NULL, common = TRUE, tau2 = NULL,
                        control = list(optimizer = "bobyqa", rhoend = 1e-12)) {
  all <- as.data.frame(contrasts)
  variance <- function(study, a, b) {
    pair <- all$study == study & all$treatment1 %in% c(a, b) & all$treatment2 %in% c(a, b)
    sum(all$se[pair]^2)
  }
  rows <- all[all$treatment1 == ave(all$treatment1, all$study, FUN = function(x) x[1]), ]
  covariance <- outer(seq_len(nrow(rows)), seq_len(nrow(rows)), Vectorize(function(i, j) {
    if (rows$study[i] != rows$study[j]) {
      return(0)
    }
    between <- variance(rows$study[i], rows$treatment2[i], rows$treatment2[j])
    (rows$se[i]^2 + rows$se[j]^2 - between) / 2
  }))
  design <- outer(rows$treatment1, treatments, "==") - outer(rows$treatment2, treatments, "==")
  others <- if (common) rowSums(design[, -1, drop = FALSE]) else design[, -1]
  of_rows <- as.data.frame(covariates)[match(rows$study, unique(all$study)), , drop = FALSE]
  moderators <- do.call(cbind, c(list(-design[, -1]), lapply(of_rows, `*`, others)))
  rows$arm <- ave(seq_len(nrow(rows)), rows$study, FUN = seq_along)
  loadNamespace("metafor")
  seconds <- cpu_seconds(fit <- metafor::rma.mv(
    rows$effect, covariance,
    mods = moderators, intercept = FALSE, random = ~ factor(arm) | study, rho = 0.5, tau2 = tau2,
    data = rows, method = method, control = as.list(control)
  ))
  list(tau = sqrt(fit$tau2), effect = c(fit$beta), se = fit$se, covariance = fit$vb, seconds = seconds)
}
