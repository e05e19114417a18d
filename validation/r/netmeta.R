# Stock netmeta, called as its manual says.
suppressMessages(library(netmeta))

fit_contrasts <- function(rows, ...) {
  netmeta(rows$effect, rows$se, rows$treatment1, rows$treatment2, rows$study, ...)
}

seconds <- function(contrasts) cpu_seconds(fit_contrasts(contrasts, sm = "OR"))

regression_seconds <- function(contrasts, covariate) {
  rows <- transform(as.data.frame(contrasts), x = contrasts[[covariate]])
  cpu_seconds(netmetareg(
    netmeta(effect, se, treatment1, treatment2, study, data = rows, sm = "OR"),
    covar = x, assumption = "common"
  ))
}

contrasts_of <- function(arms, measure) {
  columns <- c(event = "events", n = "n", mean = "mean", sd = "sd", time = "time")
  given <- lapply(columns[columns %in% names(arms)], function(name) arms[[name]])
  pairs <- do.call(pairwise, c(given, list(
    treat = arms$treatment, studlab = arms$study, sm = measure, allstudies = TRUE
  )))
  # netmeta drops a trial with no event in any arm, or with events in all for an odds ratio.
  if (measure %in% c("OR", "RR")) {
    idle <- ave(arms$events == 0, arms$study, FUN = all) |
      (measure == "OR" & ave(arms$events == arms$n, arms$study, FUN = all))
    pairs <- pairs[!pairs$studlab %in% arms$study[idle], ]
  }
  with(pairs, data.frame(
    study = studlab, treatment1 = treat1, treatment2 = treat2, effect = TE, se = seTE
  ))
}

# Every statistic that nmaplug also computes. Matrices follow the order of `treatments`.
statistics <- function(rows, measure, treatments, reference) {
  if (is.null(rows$effect)) rows <- contrasts_of(rows, measure)
  fit <- fit_contrasts(
    rows,
    sm = measure, seq = treatments, small.values = "undesirable", tol.multiarm = 0.01
  )
  ranks <- netrank(fit)
  designs <- suppressWarnings(decomp.design(fit))
  league <- netleague(fit, digits = 10, backtransf = FALSE, ci = FALSE)
  league <- suppressWarnings(apply(as.matrix(league$random), 2, as.numeric))
  split <- netsplit(fit, order = treatments, reference.group = "")
  pdf(NULL)
  centred <- funnel(fit, order = c(setdiff(treatments, reference), reference), pooled = "common")
  set.seed(1)
  independent <- rankogram(fit, nsim = 20000, common = FALSE, random = TRUE)
  basic <- paste(treatments[1], treatments[-1], sep = ":")
  jointly <- MASS::mvrnorm(50000, fit$TE.random[1, -1], fit$Cov.random[basic, basic])
  drawn <- apply(cbind(0, jointly), 1, rank)
  square <- c(
    "TE.common", "seTE.common", "TE.random", "seTE.random", "lower.predict", "upper.predict"
  )
  list(
    contrasts = rows,
    adjusted_se = sort(fit$seTE.adj.common),
    matrices = lapply(fit[square], function(values) unname(values[treatments, treatments])),
    heterogeneity = as.numeric(fit[c("tau", "Q", "df.Q", "pval.Q", "I2")]),
    pscores = unname(cbind(ranks$ranking.common[treatments], ranks$ranking.random[treatments])),
    rank_probabilities = t(unname(apply(drawn, 1, tabulate, length(treatments)))) / 50000,
    rankogram_sucra = unname(independent$ranking.random[treatments]),
    decomposition = rbind(designs$Q.decomp, designs$Q.inc.random[c("Q", "df", "pval")]),
    league = league,
    splits = lapply(c(common = "common", random = "random"), function(model) {
      part <- function(name) split[[paste0(name, ".", model)]]
      data.frame(
        pair = split$comparison, direct_share = part("prop"),
        direct = part("direct")$TE, direct_se = part("direct")$seTE,
        indirect = part("indirect")$TE, indirect_se = part("indirect")$seTE,
        p_value = part("compare")$p
      )[split$k > 0, ]
    }),
    funnel = sort(centred$TE.adj)
  )
}

first_common_effect <- function(contrasts) fit_contrasts(contrasts)$TE.common[1, 2]

reml_by_reference <- function(contrasts, references) {
  tau <- function(one) fit_contrasts(contrasts, method.tau = "REML", reference.group = one)$tau
  vapply(references, tau, 0, USE.NAMES = FALSE)
}

contributions <- function(contrasts) {
  shares <- netcontrib(fit_contrasts(contrasts), method = "randomwalk", common = FALSE)$random
  as.data.frame(as.table(shares), stringsAsFactors = FALSE)
}

contribution_seconds <- function(contrasts) {
  fit <- fit_contrasts(contrasts, sm = "OR")
  cpu_seconds(netcontrib(fit, common = FALSE))
}
