\name{fit_network}
\alias{fit_network}
\alias{plot.nmaplug_network}
\title{Fit a network of treatments}
\description{
Gives the effects, consistency and P-scores of one outcome, with no MCID. \code{plot} draws the
estimates against the reference, under the analysis's model and confidence level, most favourable first.
}
\usage{
fit_network(x, better = NULL, ..., dir = tempfile("nmaplug"))

\method{plot}{nmaplug_network}(x, ...)
}
\arguments{
\item{x}{A data frame; the name of a file; a fit from \code{netmeta} or \code{netmetabin},
which brings its estimates, model, confidence level and reference; or a
\code{pairwise} object, which brings its effects and measure. Another \code{measure} is computed
from that object's arms; if it has none, \code{measure} says what its effects are. For \code{plot},
a result.}
\item{better}{\code{"higher"} or \code{"lower"}: which values of the outcome are better.}
\item{...}{\link[=nmaplug-package]{Options} of \code{nmaplug network}: \code{measure = "OR"},
\code{reference = "Placebo"}, \code{where = "week <= 12"}, \code{columns = c(events = "r")},
\code{merge = c(old = "new")}, \code{method = "penalised"}, \code{interval = "t"},
\code{regress = "age"}, \code{effects_at = "age = 60"}. Data are fitted by the native engine, unless you give \code{engine}.
For \code{plot}, graphical parameters.}
\item{dir}{The result folder. The default lasts only as long as the R session.}
}
\value{
A list of data frames named as the result tables: \code{network}, \code{metrics}, \code{splits} and
so on; see \code{\link{read_result}}. In the tables, ratios are on the log scale;
\code{\link[=summary.nmaplug_network]{summary}} gives the key ones on the natural scale.
}
\examples{
trials <- data.frame(
  study = rep(1:3, each = 2), treatment = c("A", "B", "A", "C", "B", "C"),
  events = c(40, 20, 45, 22, 30, 28), n = 100
)
if (nzchar(Sys.which("nmaplug"))) {
  plot(fit_network(trials, better = "higher", measure = "OR", reference = "C"))
}
}
