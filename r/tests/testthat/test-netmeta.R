expect_same_estimates <- function(fit, result, model = "random", columns = c("effect", "se", "lower", "upper")) {
  rows <- result$network[result$network$model == model, ]
  for (column in columns) {
    name <- switch(column, effect = "TE", se = "seTE", column)
    theirs <- fit[[paste0(name, ".", model)]][cbind(rows$treatment1, rows$treatment2)]
    expect_lt(max(abs(theirs - rows[[column]])), 1e-8)
  }
}

expect_drawn <- function(fit) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_no_error(meta::forest(fit))
  expect_output(print(netmeta::netleague(fit)), "League table")
  expect_output(print(fit), "Number of studies")
}

test_that("as_netmeta gives our estimates under each estimator", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  for (estimator in c("DL", "REML", "ML")) {
    network <- fit_network(varied, "higher", measure = "OR", reference = "C", estimator = estimator)
    fit <- as_netmeta(network)
    expect_gt(fit$tau, 0)
    expect_identical(is.null(fit$tau.preset), estimator == "DL")
    expect_same_estimates(fit, network)
    expect_same_estimates(fit, network, "common")
  }
  expect_identical(unclass(fit)[c("reference.group", "small.values", "sm")], list(reference.group = "C", small.values = "undesirable", sm = "OR"))
  expect_equal(unname(netmeta::netrank(fit)$ranking.random[network$metrics$treatment]), network$metrics$pscore_random)
  expect_equal(c(fit$n.trts), c(tapply(varied$n, varied$treatment, sum)))
  expect_setequal(fit$data$age, varied$age)
  expect_drawn(fit)
})

test_that("as_netmeta keeps labels as typed, and takes an analysis from a review", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  ranking <- rank_treatments(arms, 1.2, "lower", measure = "RR", reference = awkward[3])
  fit <- as_netmeta(ranking)
  expect_same_estimates(fit, ranking)
  expect_identical(c(fit$reference.group, fit$small.values), c(awkward[3], "desirable"))

  review <- suppressMessages(run_review(review_file(
    response, "[[sensitivity]]", 'name = "No D"', 'where = "treatment != D"',
    "[[sensitivity]]", 'name = "No A"', 'where = "treatment != A"'
  )))
  expect_same_estimates(as_netmeta(review), review$results$Response$main)
  expect_identical(as_netmeta(review, "Response", "No D")$trts, c("A", "B", "C"))
  expect_refused(as_netmeta(review, "Resp"), 'one of: "Response"')
  expect_refused(as_netmeta(review, analysis = "No A"), "no result")
  expect_refused(as_netmeta(arms), "must be a network")
})

test_that("a penalised result gives its random effects, and no common effect", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  rare <- transform(varied, events = ifelse(study == "Trial 1", 0, events %/% 4 - 2))
  network <- fit_network(transform(rare, events = pmax(events, 0)), "lower", measure = "OR", method = "penalised")
  fit <- as_netmeta(network)
  expect_gt(fit$tau, 0)
  expect_same_estimates(fit, network)
  expect_true("Trial 1" %in% fit$studlab)
  expect_true(all(is.na(c(fit$TE.common, fit$lower.common, fit$Q.inconsistency))) && !fit$common)
  expect_identical(fit$Q, model_of(network)$heterogeneity$q)
  expect_drawn(fit)
})

test_that("t intervals are handed on, or their loss is a warning", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  network <- fit_network(varied, "higher", measure = "OR", interval = "t")
  if (utils::packageVersion("netmeta") >= "3.6") {
    expect_same_estimates(as_netmeta(network), network)
  } else {
    expect_warning(fit <- as_netmeta(network), "Wald intervals", class = "nmaplug_warning")
    expect_same_estimates(fit, network, columns = c("effect", "se"))
  }
})

test_that("units in which netmeta goes wrong are an error", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  costs <- transform(lettered[1:2], mean = 1e6 * lettered$events, sd = 5e7, n = 100)
  network <- fit_network(costs, "lower", measure = "MD")
  expect_error(suppressWarnings(as_netmeta(network)), "does not reproduce", class = "nmaplug_error")
})

test_that("a fit's model and level are used, plotted and handed back", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  pairs <- meta::pairwise(treatment, event = events, n = n, studlab = study, data = varied, sm = "OR")
  fit <- do.call(netmeta::netmeta, list(pairs, random = FALSE, level.ma = 0.9, reference.group = "B", small.values = "desirable"))
  ranking <- rank_treatments(fit, 1.2, "higher")
  expect_match(attr(summary(ranking), "notes"), "small.values", all = FALSE)
  expect_named(ranking$covariates, c("study", "age"))
  drawn <- against_reference(ranking)
  expect_equal(drawn$lower, unname(exp(fit$lower.common[drawn$treatment, "B"])))
  expect_match(text_of(plot(ranking)), "Log-ability (90% CI)", fixed = TRUE)
  expect_match(text_of(plot(fit_network(fit, "lower"))), "OR against B (90% CI), common-effect model", fixed = TRUE)
  again <- as_netmeta(ranking)
  expect_false(again$random)
  expect_same_estimates(again, ranking, "common")

  binary <- fit_network(netmeta::netmetabin(pairs), "higher")
  expect_named(summary(binary), "effects")
  expect_refused(as_netmeta(binary), "netmetabin")
})

test_that("a pairwise object from one row a study has its arms as arms", {
  needs("nmaplug")
  skip_if_not_installed("meta")
  long <- transform(varied, arm = stats::ave(n, study, FUN = seq_along), age = age + events, loss = events %/% 2)
  wide <- stats::reshape(long, direction = "wide", idvar = "study", timevar = "arm", sep = "")
  pairs <- meta::pairwise(
    list(treatment1, treatment2, treatment3),
    event = list(events1, events2, events3), n = list(n1, n2, n3), studlab = study, data = wide, sm = "OR"
  )
  tables <- function(x, ...) unclass(fit_network(x, "higher", measure = "OR", ...))[c("network", "arms", "covariates")]
  long$arm <- NULL
  expect_equal(tables(pairs), tables(long))
  expect_named(tables(pairs)$covariates, c("study", "age"))
  expect_equal(tables(pairs, columns = c(events = "loss")), tables(long, columns = c(events = "loss")))
})

test_that("the appendix's command runs, also once the result's folder is gone", {
  needs("nmaplug")
  needs("quarto")
  skip_if_not_installed("netmeta")
  pairs <- meta::pairwise(treatment, event = events, n = n, studlab = study, data = varied, sm = "OR")
  results <- list(
    fit_network(netmeta::netmeta(pairs, level.ma = 0.9), "higher"),
    fit_network(pairs, "lower", measure = "RR", where = "age > 42"),
    fit_dta(studies, "below", companions = FALSE)
  )
  dir.create(folder <- tempfile())
  write_report(results, file.path(folder, "appendix.html"))
  unlink(vapply(results, attr, "", "dir"), recursive = TRUE)
  source <- readLines(file.path(folder, "appendix.qmd"), encoding = "UTF-8")
  commands <- grep("^nmaplug (network|dta) ", source, value = TRUE)
  # A token stands for a character, by its number.
  tokens <- gregexpr("\u27e6[0-9a-f]+\u27e7", commands)
  regmatches(commands, tokens) <- lapply(regmatches(commands, tokens), function(token) {
    intToUtf8(strtoi(gsub("[^0-9a-f]", "", token), 16), multiple = TRUE)
  })
  commands <- gsub("\\\n", "", commands, fixed = TRUE)
  expect_length(commands, 3)
  for (k in 1:3) {
    words <- scan(text = commands[k], what = "", quiet = TRUE)
    processx::run(command()[1], c(command()[-1], words[-1], "-o", k), wd = folder)
    expect_identical(unclass(read_result(file.path(folder, k)))[1:4], unclass(results[[k]])[1:4])
  }
})
