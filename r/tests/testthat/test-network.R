test_that("a network is fitted with no MCID, and plotted against its reference", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  network <- fit_network(lettered, "lower", measure = "OR", reference = "C", where = "week <= 12")
  expect_identical(settings_of(network)$engine, "native")
  expect_output(print(network), "5 studies of 4 treatments")

  early <- lettered[lettered$week <= 12, ]
  fit <- netmeta::netmeta(meta::pairwise(treatment, event = events, n = n, studlab = study, data = early, sm = "OR"))
  drawn <- against_reference(network)
  expect_identical(drawn$treatment, names(sort(fit$TE.random[-3, "C"])))
  expect_equal(drawn$effect, unname(exp(fit$TE.random[drawn$treatment, "C"])))
  expect_equal(drawn$lower, unname(exp(fit$lower.random[drawn$treatment, "C"])))
  expect_equal(drawn$upper, unname(exp(fit$upper.random[drawn$treatment, "C"])))
  expect_equal(fit_network(fit, "lower")$network, network$network)

  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(network, xlab = "Odds ratio"), network)
  expect_true(graphics::par("xlog"))
  plot(fit_network(lettered, "lower", measure = "RD"))
  expect_false(graphics::par("xlog"))
})

test_that("the direction is never guessed", {
  needs("nmaplug")
  expect_refused(fit_network(lettered, measure = "OR"), "higher or lower")
})
