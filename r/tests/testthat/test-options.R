ranked <- function(..., x = lettered) rank_treatments(x, 1.2, "higher", measure = "OR", ...)

test_that("arguments become JSON", {
  expect_identical(as_json(c(a = 1 / 3, b = 2), "x"), '{"a": 0.33333333333333331, "b": 2}')
  expect_identical(as_json(list(a = c("1", "NA"), b = NULL, c = FALSE), "x"), '{"a": ["1", "NA"], "c": false}')
  expect_identical(as_json(factor("007"), "x"), '"007"')
  expect_identical(as_json(character(), "x"), "null")
  for (value in list(NA, NaN, c("a", NA), list(a = NA), factor(NA))) {
    expect_refused(as_json(value, "by"), "by must not be NA")
  }
  expect_refused(as_json(~ week < 12, "where"), "where must be a vector")
})

test_that("keywords and the names of flags are the same options", {
  needs("nmaplug")
  names(lettered)[3] <- "good"
  one <- ranked(x = lettered, columns = c(events = "good"), robustness = FALSE, merge = c(D = "B", D = "B"))
  other <- ranked(x = lettered, column = list(events = "good"), columns = NULL, no_robustness = TRUE, merge = c(D = "B"))
  expect_identical(one$abilities, other$abilities)
  expect_setequal(one$abilities$treatment, c("A", "B", "C"))
  expect_false(settings_of(one)$robustness)
  expect_false(settings_of(other)$robustness)
})

test_that("names are ignored where an option has no use for them", {
  needs("nmaplug")
  ranking <- rank_treatments(
    lettered,
    roe = c(low = 0.8, high = 1.2), better = c(response = "higher"), measure = "OR",
    exclude = c(a = "Trial 1", "Trial 2"), no_robustness = FALSE
  )
  expect_identical(settings_of(ranking)$roe, list(0.8, 1.2))
  expect_true(settings_of(ranking)$robustness)
  expect_setequal(ranking$contrasts$study, paste("Trial", 3:6))
})

test_that("an unknown option is refused, whatever its value, and even if R would complete it", {
  needs("nmaplug")
  expect_refused(ranked(robustnes = FALSE), 'Did you mean "robustness"')
  expect_refused(ranked(refrence = NULL), 'Did you mean "reference"')
  expect_refused(rank_treatments(lettered, 1.2, bette = "higher"), 'Did you mean "better"')
  expect_refused((function(...) fit_dta(studies, ...))(posit = "below"), 'Did you mean "positive"')
  expect_refused(ranked("study"), "must be named")
})

test_that("nothing may be given twice", {
  needs("nmaplug")
  expect_refused(ranked(seed = 1, seed = 2), '"seed" is given twice')
  expect_refused(ranked(robustness = TRUE, no_robustness = TRUE), 'twice, also as "robustness"')
  expect_refused(ranked(column = c(n = "n"), columns = c(events = "events")), 'twice, also as "column"')
  expect_refused(ranked(merge = c(A = "B", A = "C")), "twice for A")
  expect_refused(ranked(output = tempfile()), '"output" is given twice')
  expect_refused(fit_dta(studies, c("below", Score = "above")), "Name every element")
})

test_that("an ordered factor's levels give way to the user's, and are otherwise left alone", {
  needs("nmaplug")
  trials <- do.call(rbind, lapply(1:4, function(k) transform(lettered, study = paste(study, k))))
  levels <- c("low", "some, unclear", "high")
  trials$bias <- trials$age <- trials$unused <- ordered(rep(levels, each = 16), levels)
  trials$dose <- ordered(rep(c(5, 10), each = 24))
  ranking <- ranked(
    x = trials, by = c("Bias", "age", "dose"), levels = list(AGE = rev(levels)),
    grades = list("some, unclear" = "moderate"), robustness = FALSE
  )
  expect_identical(unique(ranking$instability$kind), "ordered")
  used <- attr(ranking, "manifest")$result$tree$levels
  expect_identical(unname(lapply(used, unlist)), list(levels, rev(levels)))
})

test_that("numbers keep their values beside text with decimal commas", {
  needs("nmaplug")
  pairs <- data.frame(study = 1:2, treat1 = "A", treat2 = "B", TE = c(1.234, 2.345), seTE = c("1,125", "2,250"))
  network <- fit_network(pairs, "higher", measure = "MD", decimal = "comma")
  expect_identical(network$contrasts$effect, pairs$TE)
  expect_identical(network$contrasts$se, c(1.125, 2.25))
})

test_that("a pairwise object gives way to the user's columns and measure", {
  needs("nmaplug")
  skip_if_not_installed("meta")
  pairs <- meta::pairwise(treatment, event = events, n = n, studlab = study, data = lettered, sm = "OR")
  effects_of <- function(...) fit_network(better = "higher", ...)$network$effect
  expect_equal(effects_of(pairs, measure = "RR"), effects_of(lettered, measure = "RR"))

  odds <- effects_of(lettered, measure = "OR")
  pairs$bad1 <- pairs$n1 - pairs$event1
  pairs$bad2 <- pairs$n2 - pairs$event2
  expect_equal(effects_of(pairs, column = c(events = "bad")), -odds)

  pairs$TE <- -pairs$TE
  pairs$quality <- "low"
  expect_equal(effects_of(pairs, measure = "or", columns = c(risk_of_bias = "quality")), -odds)
})
