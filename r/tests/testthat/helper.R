needs <- function(program) {
  if (!nzchar(Sys.getenv("CI"))) skip_if(!nzchar(Sys.which(program)), paste(program, "is missing"))
}

expect_refused <- function(call, message) expect_error(call, message, class = "nmaplug_input_error")

settings_of <- function(result) attr(result, "manifest")$settings

awkward <- c("NA", "\u03b2-blocker, \"5 mg\"", "=1+1; $(true)", "'t \u8a66\u9a13")
arms <- data.frame(
  study = rep(paste("Trial", 1:6), each = 2),
  treatment = awkward[c(1, 2, 1, 3, 2, 3, 1, 4, 3, 4, 1, 2)],
  events = c(20, 45, 18, 33, 30, 31, 25, 27, 40, 22, 30, 38),
  n = 100
)
lettered <- transform(arms, treatment = LETTERS[match(treatment, awkward)], week = rep(c(8, 24), c(10, 2)))

studies <- data.frame(
  study = rep(1:5, each = 2), test = "Score", threshold = c(20, 24),
  tp = c(30, 36, 22, 28, 41, 47, 18, 23, 35, 44), fp = c(8, 20, 5, 16, 9, 25, 4, 12, 10, 22)
)
studies <- transform(studies, fn = rep(c(40, 30, 52, 26, 48), each = 2) - tp, tn = 60 - fp)

# The path of a review file with these lines, beside trials.csv and tests.csv.
review_file <- function(...) {
  dir.create(folder <- tempfile())
  utils::write.csv(lettered, file.path(folder, "trials.csv"), row.names = FALSE)
  utils::write.csv(studies, file.path(folder, "tests.csv"), row.names = FALSE)
  writeLines(c('data = "trials.csv"', 'measure = "OR"', 'engine = "native"', ...), file.path(folder, "review.toml"))
  file.path(folder, "review.toml")
}
response <- c("[[outcome]]", 'name = "Response"', 'better = "higher"', 'reference = "A"')

# With heterogeneity, two three-arm trials and a covariate.
varied <- data.frame(
  study = paste("Trial", rep(1:9, c(2, 2, 3, 2, 2, 3, 2, 2, 2))),
  treatment = strsplit("BAACCABADDCBDABCABCA", "")[[1]],
  events = c(45, 20, 18, 33, 30, 31, 12, 25, 57, 40, 22, 30, 38, 9, 51, 26, 15, 60, 21, 35),
  n = 100 + 1:20
)
varied$age <- 40 + 2 * as.integer(factor(varied$study))

# All the text that a plot draws.
text_of <- function(drawing) {
  grDevices::pdf(path <- tempfile(), compress = FALSE, useKerning = FALSE)
  tryCatch(drawing, finally = grDevices::dev.off())
  lines <- grep(" Tj$", readLines(path, warn = FALSE), value = TRUE, useBytes = TRUE)
  gsub("\\\\([()])", "\\1", gsub("\\\\255", "-", paste(sub("^[^(]*[(](.*)[)] Tj$", "\\1", lines), collapse = " ")))
}
