\name{nmaplug-package}
\alias{nmaplug-package}
\alias{nmaplug}
\title{Network meta-analysis, from studies to an appendix}
\description{
\code{\link{run_review}} runs a whole review. \code{\link{fit_network}},
\code{\link{rank_treatments}} and \code{\link{fit_dta}} each run one analysis.
\code{\link{write_report}} renders results, and \code{\link{read_result}} opens saved ones.
\code{\link[=summary.nmaplug_network]{summary}} gives a result's key tables, and
\code{\link{as_netmeta}} hands it back to \pkg{netmeta}.

The \code{nmaplug} command does the work. It is looked for on the \code{PATH}, or in
\code{options(nmaplug.command = )}, a program followed by any arguments.
}
\section{Options}{
Any option of a command is an argument, under its Python keyword (\code{columns},
\code{constrained}) or its flag's name with \code{_} for \code{-} (\code{column},
\code{no_constraints}). \code{nmaplug COMMAND --help} lists them. Give several values as a vector,
and a table as a named vector or list.

\code{NULL} or an empty vector leaves an option out. \code{NA}, an unknown or abbreviated name, and
an option given twice are errors.
}
\section{Conditions}{
A fault in the data or the options is a condition of class \code{nmaplug_input_error}; that and any
other is an \code{nmaplug_error}. Warnings have the class \code{nmaplug_warning}.
}
