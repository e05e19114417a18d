"""Head-to-head studies in ROC space."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.errors import InputError, listing
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import STUDY_GREY, add_key, head_to_head, panels, require_fit
from nmaplug.plots.fonts import text_width
from nmaplug.plots.roc import AXIS_LABELS, roc_space, study_points

MOST_PAIRS = 6


def plot_linked_roc(fit: AccuracyFit, tests: Sequence[str] | None = None) -> Figure:
    """A line joins a study's results for two tests: those named, or the six most studied pairs.

    Of a study's thresholds, it takes the one nearest to the test's median.
    """
    require_fit(fit)
    studies = head_to_head(fit)
    if not studies:
        raise InputError("No study assessed more than one test, so there is nothing to link.")
    pairs = sorted(studies, key=lambda pair: -len(studies[pair]))
    if tests is None:
        return _draw(fit, pairs[:MOST_PAIRS])
    if not (named := [pair for pair in pairs if sorted(pair) == sorted(tests)]):
        raise InputError(f"tests must be two that a study compared, such as {pairs[0]}.")
    return _draw(fit, named)


def _typical_tables(fit: AccuracyFit) -> pd.DataFrame:
    """One for each study and test."""
    rows = study_points(fit)
    medians = rows.groupby(["study", "test"])["threshold"].median().groupby("test").median()
    distance = (rows["threshold"] - rows["test"].map(medians)).abs()
    return rows.loc[distance.sort_values(kind="stable").index].drop_duplicates(["study", "test"])


@style.house_style
def _draw(fit: AccuracyFit, pairs: Sequence[tuple[str, str]]) -> Figure:
    titles = [f"{first} and {second}" for first, second in pairs]
    alt = (
        "Linked ROC plot. A line joins the results of two tests in the same study, for "
        f"{listing((f'{a} against {b}' for a, b in pairs), most=3)}."
    )
    figure, grid = panels(fit, titles, alt, AXIS_LABELS, largest=(2.2, 2.2))
    tables = _typical_tables(fit)
    looks: list[dict[str, Any]] = [
        {"marker": "o", "color": style.BLUE, "ls": "", "mew": 0.7},
        {"marker": "s", "color": style.ORANGE, "mfc": "white", "ls": "", "mew": 0.7},
    ]
    for pair, axes in zip(pairs, grid, strict=True):
        roc_space(axes)
        first, second = (tables[tables["test"] == t].set_index("study")[["x", "y"]] for t in pair)
        ends = np.stack(first.align(second, join="inner", axis=0), axis=1)
        axes.add_collection(LineCollection(list(ends), color=STUDY_GREY, lw=0.6, zorder=1))
        for side, look in enumerate(looks):
            axes.plot(*ends[:, side].T, ms=3.8 if len(ends) <= 30 else 2.2, **look)
    names = ["First test", "Second test"]
    if len(pairs) == 1 and max(text_width(test, 7.5) for test in pairs[0]) < 1.1:
        names = list(pairs[0])
    add_key(figure, {name: Line2D([], [], **look) for name, look in zip(names, looks, strict=True)})
    return figure
