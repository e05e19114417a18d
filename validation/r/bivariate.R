# The binomial-normal bivariate model, by maximum likelihood.
fit <- function(counts, covariate) {
  long <- with(counts, data.frame(
    study, correct = c(tp, tn), wrong = c(fn, fp), sens = rep(1:0, each = length(tp))
  ))
  long$spec <- 1 - long$sens
  formula <- cbind(correct, wrong) ~ 0 + sens + spec + (0 + sens + spec | study)
  if (length(covariate)) {
    long$x <- covariate
    formula <- update(formula, . ~ . + sens:x + spec:x)
  }
  model <- lme4::glmer(formula, long, binomial)
  between <- lme4::VarCorr(model)$study
  list(
    estimate = unname(c(lme4::fixef(model), attr(between, "stddev"), attr(between, "correlation")[1, 2])),
    se = c(sqrt(diag(as.matrix(vcov(model)))), NA, NA, NA)
  )
}
