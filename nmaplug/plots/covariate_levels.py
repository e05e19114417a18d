"""Pooled accuracy at each level of a covariate."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from nmaplug.core.errors import InputError, listing
from nmaplug.dta import AccuracyFit
from nmaplug.plots.accuracy import require_fit, shown_names
from nmaplug.plots.paired_rows import PairedRows


def plot_covariates(fit: AccuracyFit) -> Figure:
    """The regression's accuracy at each level of a category, or at the quartiles of a number."""
    return covariate_rows(fit).figure()


def covariate_rows(fit: AccuracyFit, labels: Sequence[str] | None = None) -> PairedRows:
    require_fit(fit)
    if fit.regression is None:
        raise InputError("This fit has no regression. Name covariates with regress.")
    rows, place = fit.regression.accuracy, {label: k for k, label in enumerate(fit.featured)}
    rows = rows[rows["label"].isin(labels or fit.featured)]
    rows = rows.sort_values("label", key=lambda own: own.map(place), kind="stable")
    groups = rows["label"].map(shown_names(fit))
    if not fit.regression.converged:
        groups += " (the regression did not converge)"
    alt = f"Pooled sensitivity and specificity at values of {listing(fit.settings.regress)}."
    return PairedRows(fit, rows.assign(group=groups, name=rows["at"], is_main=False), "At", alt)
