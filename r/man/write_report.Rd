\name{write_report}
\alias{write_report}
\title{Render an appendix}
\description{
Renders one or more results as a review appendix, with Quarto. The editable \file{.qmd} and the
figures are written beside it, and so is the folder \file{input} with any data frame or fit that was
analysed, for the command that repeats the analysis.
}
\usage{
write_report(x, file = "appendix.html", ...)
}
\arguments{
\item{x}{A review or another result, the name of a result folder, or a list of those.}
\item{file}{A file name that ends in \file{.html}, \file{.docx} or \file{.pdf}.}
\item{...}{\link[=nmaplug-package]{Options} of \code{nmaplug report}: \code{title}, \code{authors},
\code{outcomes}, \code{reference_doc}, \code{template}, or \code{to = c("html", "pdf")} for several
formats.}
}
\value{The paths of the documents, invisibly.}
\examples{
\dontrun{
write_report(list(response, dropout), "appendix.docx", outcomes = c("Response", "Dropout"))
}
}
