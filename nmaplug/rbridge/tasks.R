# What the worker can do. Each task takes plain vectors and returns a list of plain vectors.

fit_network <- function(study, treat1, treat2, effect, se, measure, unit, tau = NULL, arms = NULL) {
  load_netmeta()
  if (!is.null(arms)) {
    pairs <- do.call(meta::pairwise, c(arms, list(
      sm = measure, method = "Inverse", incr = 0.5, method.incr = "only0", allstudies = TRUE,
      keep.all.comparisons = TRUE
    )))
    study <- pairs$studlab
    treat1 <- pairs$treat1
    treat2 <- pairs$treat2
    effect <- pairs$TE
    se <- pairs$seTE
  }
  # netmeta loses precision unless standard errors are near 1, so it works in `unit`s.
  fit <- netmeta::netmeta(
    effect / unit, se / unit, treat1, treat2, study,
    sm = "MD", common = TRUE, random = TRUE, reference.group = "", small.values = "undesirable",
    method.tau = "DL", tau.preset = if (!is.null(tau)) tau / unit, tol.multiarm = 0.001,
    sep.trts = ":", keepdata = FALSE
  )
  ranks <- netmeta::netrank(
    fit,
    small.values = "undesirable", method = "P-score", common = TRUE, random = TRUE
  )
  c(fields_of(fit), list(
    pscore_common = ranks$ranking.common[fit$trts],
    pscore_random = ranks$ranking.random[fit$trts]
  ))
}

read_metadat <- function(name) {
  need("metadat")
  as.list(getExportedValue("metadat", name))
}

versions <- function() {
  need("netmeta")
  list(R = format(getRversion()), netmeta = format(utils::packageVersion("netmeta")))
}

# The parts of a fit that are small enough to send: all but its matrices over pairs of studies.
fields_of <- function(fit) {
  square <- paste0(c("TE.", "seTE."), rep(c("common", "random"), each = 2))
  small <- vapply(fit, function(part) is.atomic(part) && is.null(dim(part)), logical(1))
  unclass(fit)[small | names(fit) %in% square]
}

need <- function(package) {
  if (!nzchar(system.file(package = package))) {
    stop(errorCondition(paste("R has no package", package), class = "unavailable"))
  }
}

# Most of netmeta's time goes on calls that it has made before: looking up settings and versions,
# and pooling a comparison. Their answers cannot change during a fit, so they are remembered for it.
load_netmeta <- function() {
  need("netmeta")
  utils::clrhash(seen)
  if (isNamespaceLoaded("netmeta")) {
    return()
  }
  homes <- list(
    asNamespace("meta"), parent.env(asNamespace("meta")), parent.env(asNamespace("netmeta"))
  )
  for (name in c("gs", "packageDescription", "metagen")) {
    for (home in Filter(function(home) exists(name, home, inherits = FALSE), homes)) {
      unlockBinding(name, home)
      assign(name, remembering(name, get(name, home)), home)
    }
  }
}

seen <- utils::hashtab()
remembering <- function(name, f) {
  force(name)
  force(f)
  function(...) {
    key <- list(name, ...)
    if (is.null(seen[[key]])) seen[[key]] <- list(f(...))
    seen[[key]][[1]]
  }
}

# Only doubles and UTF-8 text cross to Python, where R's other missing values look like numbers.
plain <- function(x) {
  if (is.list(x)) {
    lapply(Filter(function(part) is.atomic(part) || is.data.frame(part), x), plain)
  } else if (is.numeric(x) || is.logical(x)) {
    as.double(x)
  } else {
    enc2utf8(as.character(x))
  }
}

run <- function(task, arguments) {
  warned <- character()
  reply <- tryCatch(
    withCallingHandlers(
      list(value = plain(do.call(task, arguments))),
      warning = function(w) {
        warned <<- c(warned, conditionMessage(w))
        invokeRestart("muffleWarning")
      }
    ),
    unavailable = function(e) list(unavailable = conditionMessage(e)),
    error = function(e) list(error = conditionMessage(e))
  )
  c(reply, list(warnings = unique(warned)))
}
