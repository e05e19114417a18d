\name{read_result}
\alias{read_result}
\alias{print.nmaplug_result}
\title{Read a result folder}
\description{
Reads a result that was saved from R, Python or the command line. This needs no Python.
Format versions 1 and 2 are read, also while a save is under way or after one was cut short. A
folder whose files have changed since they were saved, other than in their line ends, is refused.
}
\usage{
read_result(dir)

\method{print}{nmaplug_result}(x, ...)
}
\arguments{
\item{dir}{The result folder.}
\item{x}{A result.}
\item{...}{Not used.}
}
\value{
A list of data frames, one for each table, at full precision. Its attribute \code{manifest} holds
the settings, notes and software versions. For a review, see \code{\link{run_review}}.
}
\examples{
\dontrun{
read_result("nmaplug-result")$abilities
}
}
