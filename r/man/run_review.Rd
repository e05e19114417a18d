\name{run_review}
\alias{run_review}
\title{Run every analysis of a review}
\description{
Runs the outcomes, diagnostic questions and sensitivity analyses of a review file. Each is announced
in a message as it starts.
}
\usage{
run_review(path, ..., dir = tempfile("nmaplug"))
}
\arguments{
\item{path}{A review file, in TOML.}
\item{...}{\link[=nmaplug-package]{Options} of \code{nmaplug review}: \code{where = "week <= 12"}
applies to every analysis, and \code{report = "html"} also renders the appendix.}
\item{dir}{The result folder. The default lasts only as long as the R session.}
}
\value{
A list of the data frames \code{analyses}, \code{effects} and \code{accuracy}, which cover every
analysis, and of \code{results}, which holds each one's own result by outcome and analysis. That of
a sensitivity analysis which cannot be carried out is \code{NULL}. A diagnostic fit that has not
converged comes with a warning. \code{summary_of_findings} has the main analyses' effects and
certainty, and \code{dominance} and \code{overall} compare treatments over several outcomes.
}
\examples{
\dontrun{
review <- run_review("review.toml")
review$effects
plot(review$results[["Response"]][["main"]])
write_report(review, "appendix.docx")
}
}
