\name{rank_treatments}
\alias{rank_treatments}
\alias{plot.nmaplug_ranking}
\title{Rank treatments by a treatment-choice criterion}
\description{
Turns effects into wins and ties, and fits the Davidson model to them (Evrenoglou et al. 2024).
The \code{nmaplug} command does the work. It is looked for on the \code{PATH}, or in
\code{options(nmaplug.command = )}, a program followed by any arguments.
}
\usage{
rank_treatments(x, mcid = NULL, better = NULL, ..., dir = tempfile("nmaplug"))

\method{plot}{nmaplug_ranking}(x, ...)
}
\arguments{
\item{x}{A \code{netmeta} fit, which is used as it is; a \code{pairwise} object; a data frame; or
the name of a file. For \code{plot}, a result.}
\item{mcid}{The minimal clinically important difference on the natural scale, such as 1.2 for a
ratio. Give this or \code{roe = c(low, high)}.}
\item{better}{\code{"higher"} or \code{"lower"}: which values of the outcome are better.}
\item{...}{Options of \code{nmaplug rank}, with \code{_} for \code{-}: \code{measure = "OR"},
\code{evidence = "study"}, \code{by = c("age", "rob")}, \code{column = c(events = "r")},
\code{merge = c(old = "new")}, \code{robustness = FALSE}. Evidence is \code{"network"} by default,
also for a fit. Data are fitted by the native engine. For \code{plot}, graphical parameters.}
\item{dir}{The result folder. The default lasts only as long as the R session.}
}
\value{
A list of data frames named as the result tables: \code{abilities}, \code{preferences},
\code{metrics} and so on; see \code{\link{read_result}}. A fault in the data or the options is a
condition of class \code{nmaplug_input_error}; that and any other is an \code{nmaplug_error}.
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
