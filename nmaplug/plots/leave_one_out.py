"""Pooled accuracy without each study."""

import pandas as pd
from matplotlib.figure import Figure

from nmaplug.core.errors import InputError, listing
from nmaplug.core.numbers import number
from nmaplug.dta import AccuracyFit
from nmaplug.plots.accuracy import require_fit, shown_names
from nmaplug.plots.paired_rows import PairedRows

MOST_LABELS, MOST_ALONE, MOST_IN_ALL = 6, 30, 15
MOST_ROWS = 1000


def plot_leave_one_out(fit: AccuracyFit, label: str | None = None) -> Figure:
    """The estimates that one study moves most, or those of one `label` without each study."""
    return leave_one_out_rows(fit, label).figure()


def leave_one_out_rows(fit: AccuracyFit, label: str | None = None) -> PairedRows:
    require_fit(fit)
    if fit.influence is None or fit.influence.leave_one_out.empty:
        raise InputError("This fit left out no study. That needs companions, and three studies.")
    table, names = fit.influence.leave_one_out, shown_names(fit)
    sizes = table["shift"].abs().groupby([table["label"], table["study"]]).transform("max")
    table = table.loc[sizes.sort_values(ascending=False, kind="stable").index]
    known = list(table["label"].unique())
    if label is not None and label not in known:
        raise InputError(f"label must be {listing(known, 'or', most=20)}, not {label!r}.")
    labels = [label] if label else [own for own in fit.featured if own in known[:MOST_LABELS]]
    most = MOST_ROWS if label else MOST_ALONE if len(labels) == 1 else MOST_IN_ALL // len(labels)

    parts = []
    for own in labels:
        main, without = (rows[rows["label"] == own] for rows in (fit.accuracy, table))
        studies = without["study"].unique()[:most]
        without = without.set_index("study").loc[studies].reset_index()
        parts.append(main.assign(group=names[own], name="All studies", is_main=True))
        parts.append(without.assign(group=names[own], name=without["study"], is_main=False))
    rows = pd.concat(parts, ignore_index=True)
    worst = rows.iloc[int(rows["shift"].abs().argmax())]
    alt = (
        "Pooled sensitivity and specificity with one study left out at a time. The largest change "
        f"is {number(abs(worst['shift']))}, in the {worst['measure']} of {worst['group']} without "
        f"{worst['study']}."
    )
    return PairedRows(fit, rows, "Study left out", alt)
