\name{fit_dta}
\alias{fit_dta}
\alias{plot.nmaplug_accuracy}
\title{Compare diagnostic tests at their thresholds}
\description{
Fits the Bayesian network model with threshold constraints of Owen et al. (2018).
}
\usage{
fit_dta(x, positive = NULL, ..., dir = tempfile("nmaplug"))

\method{plot}{nmaplug_accuracy}(x, ...)
}
\arguments{
\item{x}{A data frame or a file with columns \code{study}, \code{test}, \code{threshold},
\code{tp}, \code{fp}, \code{fn} and \code{tn}. For \code{plot}, a result.}
\item{positive}{\code{"below"} or \code{"above"} the threshold, or a vector of those named by test.
Labels such as \code{MMSE<25} make it unnecessary.}
\item{...}{\link[=nmaplug-package]{Options} of \code{nmaplug dta}: \code{variant = "sd-by-test"},
\code{constrained = FALSE}, \code{prevalence = c(0.1, 0.3)}, \code{where = "setting = clinic"},
\code{seed = 1}. For \code{plot}, graphical parameters.}
\item{dir}{The result folder. The default lasts only as long as the R session.}
}
\value{
A list of data frames named as the result tables: \code{accuracy}, \code{ranks},
\code{diagnostics} and so on. A fit that has not converged comes with a warning.
}
\examples{
\dontrun{
fit <- fit_dta("stroke.csv", positive = "below")
fit$accuracy
}
}
