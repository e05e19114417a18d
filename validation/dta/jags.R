# Usage: Rscript jags.R MODEL FOLDER. Reads FOLDER/job.R, writes FOLDER/draws.bin and prints the
# CPU seconds that compiling, warm-up and sampling took.
arguments <- commandArgs(trailingOnly = TRUE)
suppressMessages(library(rjags))
load.module("glm", quiet = TRUE)
source(file.path(arguments[2], "job.R"))

inits <- lapply(seq_len(chains), function(chain) {
  c(start, .RNG.name = "base::Mersenne-Twister", .RNG.seed = 1 + chain)
})
time <- system.time({
  model <- jags.model(arguments[1], data, inits, chains, n.adapt = warmup, quiet = TRUE)
  samples <- jags.samples(model, monitors, iterations, progress.bar = "none")
})
draws <- do.call(rbind, lapply(samples[monitors], matrix, ncol = iterations * chains))
writeBin(as.vector(draws), file.path(arguments[2], "draws.bin"))
cat(time[["user.self"]] + time[["sys.self"]])
