\name{summary.nmaplug_network}
\alias{summary.nmaplug_network}
\alias{summary.nmaplug_ranking}
\alias{summary.nmaplug_accuracy}
\alias{summary.nmaplug_review}
\alias{print.nmaplug_summary}
\title{The key tables of a result}
\description{
Effects are against the reference and on the natural scale, under the analysis's model and
confidence level. A table that does not apply is left out.
}
\usage{
\method{summary}{nmaplug_network}(object, ...)

\method{summary}{nmaplug_ranking}(object, ...)

\method{summary}{nmaplug_accuracy}(object, ...)

\method{summary}{nmaplug_review}(object, ...)

\method{print}{nmaplug_summary}(x, digits = 3, ...)
}
\arguments{
\item{object}{A result.}
\item{x}{Its summary.}
\item{digits}{Significant digits to print. The tables keep them all.}
\item{...}{For \code{print}, passed on to \code{\link{print.data.frame}}.}
}
\value{
A list of data frames. Its attribute \code{notes} holds any leader, reversal or misfit, and the cautions and
exclusions.
\describe{
\item{A network}{\code{effects}, with P-scores; \code{heterogeneity}, \code{inconsistency} and
\code{small_studies}; and for a regression, \code{regression} and \code{effects_at}.}
\item{A ranking}{Those, and \code{hierarchy}.}
\item{A diagnostic fit}{\code{accuracy} and \code{indices}, along a curve only at the thresholds of
\code{at} or at three typical ones; \code{heterogeneity}, \code{best_thresholds}, \code{auc},
\code{relative}, \code{per_1000}, \code{regression}, \code{regression_tests} and \code{deeks}.}
\item{A review}{\code{analyses}, \code{effects}, \code{hierarchies} and \code{accuracy}.}
}
}
\examples{
\dontrun{
summary(read_result("nmaplug-result"))$effects
}
}
