\name{as_netmeta}
\alias{as_netmeta}
\title{Hand an analysis back to netmeta}
\description{
Fits an analysis's data in \pkg{netmeta} with its settings, for \code{forest}, \code{netleague},
\code{netgraph} and the like. The estimates are checked against the analysis's own.
}
\usage{
as_netmeta(x, outcome = NULL, analysis = "main")
}
\arguments{
\item{x}{A network, a ranking or a review.}
\item{outcome, analysis}{For a review, the names of an analysis in \code{x$results}. A review of one
outcome needs neither.}
}
\details{
The fit has the analysis's model, measure, reference, direction (\code{small.values}), confidence
levels, arms and covariates. A REML or ML estimate of \eqn{\tau} becomes \code{tau.preset}.
Intervals from t need \pkg{netmeta} 3.6; with an earlier one the fit has Wald intervals, and there
is a warning.

For the method for rare events, the fit is of the random-effects model's working contrasts, with
\code{tau.preset}. Its \code{TE} and \code{seTE} are those working values, and not the studies' own
effects. Its common-effect results and the parts of Q are \code{NA}. Take inconsistency and
meta-regression from the analysis itself, and not from functions that refit those values.
}
\value{An object of class \code{netmeta}.}
\examples{
trials <- data.frame(
  study = rep(1:3, each = 2), treatment = c("A", "B", "A", "C", "B", "C"),
  events = c(40, 20, 45, 22, 30, 28), n = 100
)
if (nzchar(Sys.which("nmaplug")) && requireNamespace("netmeta", quietly = TRUE)) {
  netmeta::netleague(as_netmeta(fit_network(trials, better = "higher", measure = "OR")))
}
}
