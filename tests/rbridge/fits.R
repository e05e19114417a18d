# Fits as users make them. Beside each, netmeta's own numbers for every ordered pair.
suppressMessages(library(netmeta))
options(warn = -1)

save <- function(fit, name, ranked = fit) {
  saveRDS(fit, paste0(name, ".rds"))
  squares <- grep("^(TE|seTE|lower|upper)[.](common|random|predict)$", names(fit), value = TRUE)
  pairs <- expand.grid(treatment1 = fit$trts, treatment2 = fit$trts)
  scores <- netrank(ranked, small.values = "undesirable")
  pairs$pscore <- (if (fit$random) scores$ranking.random else scores$ranking.common)[fit$trts]
  write.csv(cbind(pairs, lapply(unclass(fit)[squares], c)), paste0(name, ".csv"), row.names = FALSE)
}

arms <- read.csv("arms.csv", encoding = "UTF-8")
pairs <- pairwise(treatment, events, n, studlab = study, data = arms, sm = "OR")
saveRDS(pairs, "not a fit.rds")
save(plain <- netmeta(pairs, reference.group = "Zed"), "plain")
for (packing in c("bzip2", "xz")) saveRDS(plain, paste0(packing, ".rds"), compress = packing)
saveRDS(plain, "ascii.rds", ascii = TRUE, compress = FALSE)
saveRDS(plain, "version 2.rds", version = 2)
save(netmeta(TE, seTE, treat1, treat2, studlab, as.data.frame(pairs), sm = "OR", keepdata = FALSE,
             tau.preset = 0.4, small.values = "undesirable"), "preset")
save(netmeta(TE, seTE, treat1, treat2, studlab, pairs, subset = studlab != "S00011"), "subset")
save(netmeta(pairs, random = FALSE, level.ma = 0.9, reference.group = "Zed"), "common")
for (study in unique(pairs$studlab)[1:3]) {
  save(netmeta(pairs[pairs$studlab != study, ], random = FALSE, level.ma = 0.9), study)
}
save(do.call(netmeta, list(pairs, level.ma = 0.99, level.predict = 0.8, small.values = "desirable")), "levels")

# Before netmeta 3.6, a fit gets the two things that the argument changes.
with_t <- plain
if (packageVersion("netmeta") >= "3.6") {
  with_t <- netmeta(pairs, method.random.ci = "t-dist")
} else {
  limits <- meta::ci(plain$TE.random, plain$seTE.random, df = plain$df.Q)
  with_t[c("lower.random", "upper.random", "method.random.ci")] <- list(limits$lower, limits$upper, "t-dist")
}
save(with_t, "t", ranked = plain) # Our P-scores are normal ones, whatever the intervals.
with_t$method.random.ci <- "a later method"
saveRDS(with_t, "other limits.rds")
plain$seTE.random <- NULL
saveRDS(plain, "incomplete.rds")

own <- with(pairs, data.frame(trial = studlab, drug1 = treat1, drug2 = treat2, estimate = TE, error = seTE))
number <- as.integer(factor(own$trial))
own$bias <- ordered(c("low", "unclear", "high")[number %% 3 + 1], c("low", "unclear", "high"))
own$start <- as.Date("2001-07-02") + 365 * number
own$funded <- ifelse(number == 1, NA, number %% 2 == 0)
own$site <- iconv(c("Z\u00fcrich", "Li\u00e8ge")[number %% 2 + 1], "UTF-8", "latin1")
own$visits <- as.character(ifelse(number == 1, NA, number))
save(netmeta(estimate, error, drug1, drug2, trial, own, sm = "OR"), "own names")

save(netmeta(pairwise(list(Treatment1, Treatment2, Treatment3), n = list(n1, n2, n3), mean = list(y1, y2, y3),
                      sd = list(sd1, sd2, sd3), studlab = Study, data = metadat::dat.franchini2012)), "franchini")
write.csv(metadat::dat.franchini2012, "franchini data.csv", row.names = FALSE)
linde <- head(metadat::dat.linde2015, 22)
for (k in 1:3) linde[[paste0("age", k)]] <- 30 + k * linde[[paste0("n", k)]] %% 7
linde$na <- 2 + !is.na(linde$n3)
write.csv(linde, "linde data.csv", row.names = FALSE)
wide <- pairwise(list(treatment1, treatment2, treatment3), event = list(resp1, resp2, resp3),
                 n = list(n1, n2, n3), studlab = id, data = linde, sm = "OR")
write.csv(wide, "linde pairs.csv", row.names = FALSE)
save(netmeta(wide), "linde")

stroke <- pairwise(treatment, event = stroke, n = total, studlab = study, data = metadat::dat.dogliotti2014, sm = "OR")
save(netmeta(stroke), "dogliotti")
save(netmetabin(stroke), "stroke MH")
rare <- read.csv("rare.csv", encoding = "UTF-8")
save(netmeta(pairwise(treatment, events, n, studlab = study, data = rare, sm = "OR", incr = 0.1, allstudies = TRUE)), "incr")
rare <- pairwise(treatment, events, n, studlab = study, data = rare, sm = "OR")
for (method in c("MH", "NCH", "LRP")) {
  save(netmetabin(rare, method = method), method)
}
save(netmetabin(rare, method = "Inverse", allstudies = TRUE), "Inverse")

means <- function(file) {
  arms <- read.csv(file)
  pairwise(treatment, n = n, mean = mean, sd = sd, studlab = study, data = arms, sm = "MD")
}
saveRDS(netmeta(means("large.csv")), "large.rds")
pairs <- means("means.csv")
save(netmeta(pairs$TE, pairs$seTE, pairs$treat1, pairs$treat2, pairs$studlab, sm = "MD",
             method.tau = "REML"), "reml")
saveRDS(netmeta(pairs, method.tau = "ML", keeprma = TRUE), "with a model.rds")

saveRDS(1:1e9, "sequence.rds")
saveRDS(rep("a", 2.1e6), "text.rds")
active <- new.env()
delayedAssign("value", file.create("was run"), assign.env = active, eval.env = globalenv())
saveRDS(structure(list(active), class = "netmeta"), "code.rds")
