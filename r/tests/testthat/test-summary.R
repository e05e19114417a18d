test_that("the options of the model work from R, and its summary is on the natural scale", {
  needs("nmaplug")
  network <- fit_network(
    varied, "higher",
    measure = "OR", reference = "B", method = "penalised", interval = "t",
    regress = "age", slopes = "each", effects_at = c("age = 45", "age = 50")
  )
  expect_identical(unlist(settings_of(network)[c("method", "interval", "slopes")], use.names = FALSE), c("penalised", "t", "each"))
  tables <- summary(network)
  expect_named(tables, c("effects", "heterogeneity", "inconsistency", "regression", "effects_at"))
  expect_true(all(vapply(tables, is.data.frame, NA)))

  rows <- network$network[network$network$model == "random", ]
  first <- rows[rows$treatment1 == "A" & rows$treatment2 == "B", ]
  second <- rows[rows$treatment1 == "B" & rows$treatment2 == "C", ]
  effects <- tables$effects[match(c("A", "C", "B"), tables$effects$treatment), ]
  expect_equal(effects$effect, exp(c(first$effect, -second$effect, 0)))
  expect_equal(effects$lower, exp(c(first$lower, -second$upper, NA)))
  expect_equal(effects$predict_upper, exp(c(first$predict_upper, -second$predict_lower, NA)))
  expect_equal(log(effects$upper / effects$effect)[1], stats::qt(0.975, tables$heterogeneity$df) * first$se)
  expect_identical(effects$pscore[3], network$metrics$pscore_random[network$metrics$treatment == "B"])
  expect_identical(tables$regression$term, c("A", "C", "D"))
  expect_equal(tables$regression$estimate, exp(network$regression$estimate))
  at <- tables$effects_at[tables$effects_at$treatment == "C", ]
  expect_equal(at$effect[2] / at$effect[1], tables$regression$estimate[2]^5)
  expect_output(print(tables), "OR against B (95% CI, from t), random-effects model", fixed = TRUE)
})

test_that("a reversal is named in the plot and the summary of a ranking", {
  needs("nmaplug")
  # B has the larger effect, but in trials that are each too small to show it.
  pairs <- data.frame(
    studlab = 1:24, treat1 = rep(c("A", "B"), c(4, 20)), treat2 = "Placebo",
    TE = rep(c(0.3, 0.9), c(4, 20)), seTE = rep(c(0.05, 0.5), c(4, 20))
  )
  ranking <- rank_treatments(pairs, 1.2, "higher", measure = "OR", evidence = "study")
  reversal <- attr(ranking, "manifest")$result$reversal
  expect_match(reversal, "B is significantly better than A")
  expect_match(text_of(plot(ranking)), reversal, fixed = TRUE)
  expect_identical(attr(summary(ranking), "notes")[1], reversal)
  hierarchy <- summary(ranking)$hierarchy
  expect_identical(hierarchy$treatment[1], "A")
  expect_identical(hierarchy$rank_lower[1], 2L)

  pooled <- rank_treatments(pairs, 1.2, "higher", measure = "OR")
  expect_no_match(text_of(plot(pooled)), "goes against")
  expect_output(print(summary(pooled)), "The leader is B.")
  expect_output(print(summary(rank_treatments(pairs, 5, "higher", measure = "OR"))), "There is no hierarchy")
})

test_that("a review's summary covers its analyses, and a diagnostic fit's its tests", {
  needs("nmaplug")
  review <- suppressMessages(run_review(review_file(
    response, "mcid = 1.2", "[[outcome]]", 'name = "Harm"', 'better = "lower"', 'measure = "RD"',
    "[[accuracy]]", 'name = "Screening"', 'data = "tests.csv"', 'positive = "below"', "companions = false"
  )))
  tables <- summary(review)
  expect_named(tables, c("analyses", "effects", "hierarchies", "accuracy"))
  for (outcome in c("Response", "Harm")) {
    own <- against_reference(review$results[[outcome]]$main)
    expect_identical(tables$effects$effect[tables$effects$outcome == outcome], own$effect)
  }
  expect_identical(unique(tables$effects$measure), c("OR", "RD"))
  expect_output(print(tables), "Screening")

  fit <- review$results$Screening$main
  accuracy <- summary(fit)$accuracy
  expect_identical(accuracy$specificity_lower, fit$accuracy$lower[fit$accuracy$measure == "specificity"])
  expect_identical(tables$accuracy$sensitivity, accuracy$sensitivity)
})
