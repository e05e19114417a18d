# The work as an R user does it today, in steps that build on one another.
steps <- alist(
  read = {
    suppressMessages(library(netmeta))
    arms <- read.csv(file)
    pairs <- paired(arms)
  },
  netconnection = netconnection(pairs),
  netmeta = fit <- ranked(pairs),
  consistency = checked(fit),
  netmetabin = suppressWarnings(netmetabin(pairs, method = "LRP")),
  netmetareg = netmetareg(fit, covar = age, assumption = "common"),
  # By shortest paths: netmeta's random walk, which is our method, takes it longer.
  netcontrib = netcontrib(fit, common = FALSE),
  sensitivity = checked(ranked(paired(arms[arms$study != arms$study[nrow(arms)], ]))),
  mtrank = {
    suppressMessages(library(mtrank))
    choices <- tcc(pairs, mcid = 1.2, small.values = "undesirable")
    mtrank(choices)
  },
  pltree = {
    suppressMessages(library(PlackettLuce))
    studies <- type.convert(arms[!duplicated(arms$study), ], as.is = FALSE)
    studies$G <- choices$grouped.preferences
    pltree(G ~ age + rob, data = studies)
  }
)

paired <- function(arms) {
  pairwise(treatment, events, n, studlab = study, data = arms, sm = "OR", allstudies = TRUE)
}

ranked <- function(pairs) {
  fit <- netmeta(pairs, small.values = "undesirable")
  netrank(fit)
  fit
}

checked <- function(fit) list(netsplit(fit), decomp.design(fit))

# The CPU seconds of the chosen steps, for each file in turn. The first file pays for the loading.
step_seconds <- function(files, chosen) {
  lapply(files, function(file) {
    session <- environment()
    lapply(steps[names(steps) %in% chosen], function(step) cpu_seconds(eval(step, session)))
  })
}
