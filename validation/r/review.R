# A review as it is done with netmeta today.

suppressMessages(library(netmeta))

fitted_network <- function(arms, measure) {
  pairs <- if (measure %in% c("MD", "SMD")) {
    pairwise(treatment, mean = mean, sd = sd, n = n, studlab = study, data = arms, sm = measure)
  } else {
    pairwise(treatment, event = events, n = n, studlab = study, data = arms, sm = measure)
  }
  netmeta(pairs, warn = FALSE)
}

estimates <- function(arms, measure) {
  fit <- fitted_network(as.data.frame(arms), measure)
  list(
    treatments = fit$trts, effect = fit$TE.random, se = fit$seTE.random,
    lower = fit$lower.random, upper = fit$upper.random
  )
}

# Each outcome of a sheet with three arms a row, on all trials and on those from a year on.
whole_review <- function(file, stems, since) {
  sheet <- read.csv(file)
  tables <- list()
  for (stem in stems) {
    for (rows in list(sheet, sheet[sheet$year >= since, ])) {
      arms <- function(name) unname(as.list(rows[paste0(name, 1:3)]))
      pairs <- pairwise(arms("treatment"), event = arms(stem), n = arms("n"), studlab = rows$id, sm = "OR")
      fit <- suppressWarnings(netmeta(pairs, warn = FALSE, prediction = TRUE))
      checks <- list(netrank(fit), rankogram(fit), decomp.design(fit), netsplit(fit))
      tables <- c(tables, list(fit$TE.random[setdiff(fit$trts, "Placebo"), "Placebo"]))
    }
  }
  lapply(tables, as.list)
}
