\name{fit_dta}
\alias{fit_dta}
\alias{plot.nmaplug_accuracy}
\title{Meta-analysis of the accuracy of one diagnostic test, or of several}
\description{
Fits one of three Bayesian models, which the data choose unless you give \code{model}:
\code{"bivariate"} for one test with one threshold or none, \code{"curve"} if a test has four or more
thresholds, and otherwise \code{"thresholds"}, after Owen et al. (2018).

\code{plot} draws each test's accuracy against its threshold for the curve model, the studies and
the summary ROC curve for the bivariate model, and otherwise the pooled estimates.
}
\usage{
fit_dta(x, positive = NULL, ..., dir = tempfile("nmaplug"))

\method{plot}{nmaplug_accuracy}(x, type = NULL, test = NULL, ...)
}
\arguments{
\item{x}{A data frame or a file with columns \code{study}, \code{test}, \code{threshold},
\code{tp}, \code{fp}, \code{fn} and \code{tn}. For \code{plot}, a result.}
\item{positive}{\code{"below"} or \code{"above"} the threshold, or a vector of those named by test.
Labels such as \code{MMSE<25} make it unnecessary.}
\item{type}{\code{"curves"}, \code{"roc"} or \code{"intervals"}. By default, that which suits the model.}
\item{test}{The tests to draw; by default all. Curves take a new page for every three tests.}
\item{...}{\link[=nmaplug-package]{Options} of \code{nmaplug dta}: \code{model = "bivariate"},
\code{at = c(25, 40)} or \code{at = "FeNO=25"}, \code{regress = "setting"}, \code{test_name = "FeNO"},
\code{variant = "sd-by-test"},
\code{constrained = FALSE}, \code{prevalence = c(0.1, 0.3)}, \code{where = "setting = clinic"},
\code{seed = 1}. For \code{plot}, graphical parameters.}
\item{dir}{The result folder. The default lasts only as long as the R session.}
}
\value{
A list of data frames named as the result tables: \code{accuracy}, \code{ranks},
\code{diagnostics} and so on. A fit that has not converged, or that does not fit the
observed tables, comes with a warning, and its plots and summary say so.
}
\examples{
\dontrun{
fit <- fit_dta("stroke.csv", positive = "below")
fit$accuracy
}
}
