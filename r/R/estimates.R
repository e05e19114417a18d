# What plots, summaries and as_netmeta() read from a network or a ranking.

# The model that the findings come from. A folder of format 1 names none, and has the defaults.
model_of <- function(x) {
  manifest <- attr(x, "manifest")
  model <- utils::modifyList(
    list(method = "iv", main = "random", interval = "wald", level = 0.95, predict_level = 0.95),
    manifest$result$network
  )
  model$name <- if (model$main == "random") "random-effects" else "common-effect"
  model$measure <- (manifest$result[["trials"]] %||% model$trials)$measure
  model$reference <- manifest$settings$reference
  model$better <- manifest$settings[["better"]]
  model
}

main_rows <- function(rows, model) rows[rows$model == model$main, names(rows) != "model"]

# Abilities from study results have 95% limits, whatever those of the network are.
ability_level <- function(x) {
  if (attr(x, "manifest")$settings$evidence == "network") model_of(x)$level else 0.95
}

percent <- function(share) paste0(signif(100 * share, 4), "%")

on_natural_scale <- function(rows, model, columns = c("effect", "lower", "upper")) {
  if (model$measure$is_ratio) rows[columns] <- exp(rows[columns])
  rows
}

# Of the estimates of every pair, each other treatment's against the reference, on the natural scale.
facing_reference <- function(rows, model) {
  rows <- rows[rows$treatment1 == model$reference | rows$treatment2 == model$reference, ]
  turn <- rows$treatment1 == model$reference
  opposites <- c(
    effect = "effect", lower = "upper", upper = "lower",
    predict_lower = "predict_upper", predict_upper = "predict_lower"
  )
  opposites <- opposites[names(opposites) %in% names(rows)]
  rows[turn, names(opposites)] <- -rows[turn, opposites]
  treatment <- ifelse(turn, rows$treatment2, rows$treatment1)
  rest <- rows[setdiff(names(rows), c("treatment1", "treatment2", "se"))]
  on_natural_scale(data.frame(treatment, rest, row.names = NULL), model, names(opposites))
}

# The main model's estimates, most favourable first.
against_reference <- function(x) {
  model <- model_of(x)
  rows <- facing_reference(main_rows(x$network, model), model)
  rows[order(rows$effect, decreasing = !identical(model$better, "lower")), ]
}
