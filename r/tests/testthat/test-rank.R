test_that("a data frame is ranked, and labels come back as typed", {
  needs("nmaplug")
  ranking <- rank_treatments(arms, 1.2, "higher", measure = "OR", reference = awkward[3], evidence = "study")
  expect_setequal(ranking$abilities$treatment, awkward)
  expect_equal(sum(ranking$abilities$share), 1)
  expect_identical(attr(ranking, "manifest")$settings$reference, awkward[3])
  expect_type(ranking$leave_one_out$leader_changes, "logical")
  expect_output(print(ranking), "6 studies of 4 treatments")
  expect_identical(read_result(attr(ranking, "dir")), ranking)

  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  suppressWarnings(plot(ranking))
  expect_lt(graphics::par("usr")[1], min(ranking$abilities$lower))
})

test_that("numbers cross in both directions without losing a bit", {
  needs("nmaplug")
  set.seed(1)
  pairs <- data.frame(
    studlab = sprintf("S%03d", 1:300), treat1 = "A", treat2 = "B", TE = rnorm(300), seTE = rexp(300)
  )
  ranking <- rank_treatments(pairs, roe = c(-1 / 3, 0.1), better = "lower", measure = "MD")
  expect_identical(ranking$other_preferences$effect, pairs$TE)
  expect_identical(ranking$other_preferences$se, pairs$seTE)
  expect_identical(unlist(attr(ranking, "manifest")$settings$roe), c(-1 / 3, 0.1))
})

test_that("a netmeta fit is used as it is, and a pairwise object brings its measure", {
  needs("nmaplug")
  skip_if_not_installed("netmeta")
  arms$treatment <- LETTERS[match(arms$treatment, awkward)]
  pairs <- meta::pairwise(treatment, event = events, n = n, studlab = study, data = arms, sm = "RR")
  fit <- netmeta::netmeta(pairs, tau.preset = 0.3)
  ranking <- rank_treatments(fit, 1.2, "higher")
  random <- ranking$network[ranking$network$model == "random", ]
  expect_identical(random$se, fit$seTE.random[cbind(random$treatment1, random$treatment2)])
  expect_identical(attr(ranking, "manifest")$settings$evidence, "network")
  expect_equal(rank_treatments(pairs, 1.2, "higher")$other_abilities, ranking$other_abilities)
})

test_that("faults arrive as conditions with nmaplug's messages", {
  needs("nmaplug")
  expect_error(rank_treatments(arms, 1.2, measure = "OR"), "higher or lower", class = "nmaplug_input_error")
  expect_error(rank_treatments(arms, 1.2, "higher", mesure = "OR"), "Did you mean \"measure\"", class = "nmaplug_input_error")
  arms$events[2] <- 135
  expect_error(rank_treatments(arms, 1.2, "higher", measure = "OR"), "135", class = "nmaplug_input_error")
})

test_that("a missing command or folder is explained", {
  before <- options(nmaplug.command = "no-such-program")
  on.exit(options(before))
  expect_error(rank_treatments(arms, 1.2, "higher"), "was not found", class = "nmaplug_error")
  expect_error(read_result(tempdir()), "not a result folder", class = "nmaplug_input_error")
})
