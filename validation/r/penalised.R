# Firth's regression with an intercept for each study: the effects against the first treatment.
firth <- function(networks) {
  library(brglm2)
  do.call(rbind, lapply(split(as.data.frame(networks), networks$network), function(arms) {
    control <- list(type = "AS_mean", epsilon = 1e-12, maxit = 5000, slowit = 0.5)
    fit <- switch(arms$measure[1],
      IRR = glm(events ~ 0 + study + treatment + offset(log(n)), poisson, arms,
        method = brglmFit, control = control
      ),
      glm(cbind(events, n - events) ~ 0 + study + treatment,
        binomial(c(OR = "logit", RR = "log")[[arms$measure[1]]]), arms,
        method = brglmFit, control = control
      )
    )
    stopifnot(fit$converged)
    own <- startsWith(names(coef(fit)), "treatment")
    data.frame(network = arms$network[1], effect = coef(fit)[own], se = sqrt(diag(vcov(fit)))[own])
  }))
}

# One penalised fit by netmeta, without reading the data.
seconds <- function(arms) {
  suppressMessages(library(netmeta))
  loadNamespace("brglm2")
  pairs <- with(arms, pairwise(treatment, events, n, studlab = study, sm = "OR", allstudies = TRUE))
  cpu_seconds(suppressWarnings(netmetabin(pairs, method = "LRP")))
}
