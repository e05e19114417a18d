\name{rank_treatments}
\alias{rank_treatments}
\alias{plot.nmaplug_ranking}
\title{Rank treatments by a treatment-choice criterion}
\description{
Turns effects into wins and ties, and fits the Davidson model to them (Evrenoglou et al. 2024).
\code{plot} draws the log-abilities, and names any pair that they order against a significant pooled
difference.
}
\usage{
rank_treatments(x, mcid = NULL, better = NULL, ..., dir = tempfile("nmaplug"))

\method{plot}{nmaplug_ranking}(x, ...)
}
\arguments{
\item{x}{Data or a \code{netmeta} fit, as for \code{\link{fit_network}}. For \code{plot}, a result.}
\item{mcid}{The minimal clinically important difference on the natural scale, such as 1.2 for a
ratio. Give this or \code{roe = c(low, high)}.}
\item{better}{\code{"higher"} or \code{"lower"}: which values of the outcome are better.}
\item{...}{\link[=nmaplug-package]{Options} of \code{nmaplug rank}: those of
\code{\link{fit_network}}, and such as \code{evidence = "study"}, \code{robustness = FALSE} or
\code{by = c("age", "rob")}, where an ordered factor is tested as ordered. Evidence is
\code{"network"} by default, also for a fit. For \code{plot}, graphical parameters.}
\item{dir}{The result folder. The default lasts only as long as the R session.}
}
\value{
A list of data frames named as the result tables: \code{abilities}, \code{preferences},
\code{certainty}, \code{absolute} and so on; see \code{\link{read_result}}.
}
\examples{
trials <- data.frame(
  study = rep(1:3, each = 2), treatment = c("A", "B", "A", "C", "B", "C"),
  events = c(40, 20, 45, 22, 30, 28), n = 100
)
if (nzchar(Sys.which("nmaplug"))) {
  ranking <- rank_treatments(trials, mcid = 1.2, better = "higher", measure = "OR")
  ranking$abilities
  plot(ranking)
}
}
