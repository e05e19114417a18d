"""Effects against the range of equivalence, and the preferences that they give."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nmaplug.core.scale import Scale
from nmaplug.core.text import plural
from nmaplug.plots import style
from nmaplug.plots.effects import effect_axis
from nmaplug.plots.forest import favours
from nmaplug.plots.rows import Mark, RowPlot
from nmaplug.ranking.parts import Hierarchy
from nmaplug.ranking.result import Ranking

MOST_ROWS = 400
"""More comparisons than this are drawn as a cloud of points, without their names."""

MARKS = {
    "treatment1": Mark("First treatment preferred", style.BLUE, "s"),
    "tie": Mark("Tie", style.GREY, "o", filled=False),
    "treatment2": Mark("Second treatment preferred", style.ORANGE, "D"),
}


def plot_preferences(ranking: Ranking) -> Figure:
    """Each effect that was judged, with its interval, against the range of equivalence."""
    if len(ranking.preferences) > MOST_ROWS:
        return _cloud(ranking, ranking.hierarchy)
    return _listing(ranking, ranking.hierarchy).figure()


def preference_pages(ranking: Ranking, hierarchy: Hierarchy) -> list[Figure]:
    if len(hierarchy.preferences) > MOST_ROWS:
        return [_cloud(ranking, hierarchy)]
    return _listing(ranking, hierarchy).pages()


def _listing(ranking: Ranking, hierarchy: Hierarchy) -> RowPlot:
    by_study = hierarchy.evidence == "study"
    scale = Scale.of(ranking.trials) if by_study else ranking.scale
    place = {name: k for k, name in enumerate(ranking.trials.treatments)}
    rows = hierarchy.preferences.sort_values(
        ["treatment1", "treatment2"], key=lambda names: names.map(place), kind="stable"
    )
    pair = rows["treatment1"] + " versus" + (" " + rows["treatment2"] if by_study else "")
    verdicts = {"treatment1": "First", "tie": "Tie", "treatment2": "Second"}
    return RowPlot(
        rows=rows.assign(
            label=rows["study" if by_study else "treatment2"],
            group=pair,
            estimate=rows["effect"],
            mark=pd.Index(list(MARKS)).get_indexer(pd.Index(rows["outcome"])),
        ),
        heading="Comparison and study" if by_study else "Comparison",
        columns={
            scale.heading: scale.intervals(rows),
            "Preferred": list(rows["outcome"].map(verdicts)),
        },
        axis_label=scale.name,
        alt=_alt(hierarchy, "Forest plot"),
        is_ratio=scale.measure.is_ratio,
        band=_band(ranking),
        sides=favours(ranking.settings.better, "first", "second"),
        marks=list(MARKS.values()),
        spacing=0.015 if len(rows) > 20 else 0.05,
    )


@style.house_style
def _cloud(ranking: Ranking, hierarchy: Hierarchy) -> Figure:
    rows, scale = hierarchy.preferences, Scale.of(ranking.trials)
    figure = style.new_figure(style.WIDTH, 4, _alt(hierarchy, "Scatter plot"))
    axes = figure.subplots()
    if band := _band(ranking):
        axes.axvspan(*band, color=style.SHADE, lw=0)
    axes.axvline(0, color=style.GREY, lw=0.6)
    for outcome, mark in MARKS.items():
        chosen = rows[rows["outcome"] == outcome]
        look = mark.options(ms=2.2, mew=0.35, ls="", rasterized=True)
        axes.plot(chosen["effect"], chosen["se"], label=mark.name, **look)
    reach = 1.05 * float(np.abs([*rows["effect"], *(band or ())]).max()) or 1.0
    effect_axis(axes, -reach, reach, is_ratio=scale.measure.is_ratio)
    axes.set(xlabel=f"{scale.name}, first treatment versus second", ylabel=scale.error_name)
    axes.set_ylim(1.05 * rows["se"].max(), 0)
    figure.legend(loc="outside lower center", ncols=3, markerscale=1.8)
    return figure


def _band(ranking: Ranking) -> tuple[float, float] | None:
    roe, measure = ranking.settings.roe, ranking.trials.measure
    if roe is None or ranking.settings.rule == "custom":
        return None
    return measure.to_analysis(roe[0]), measure.to_analysis(roe[1])


def _alt(hierarchy: Hierarchy, kind: str) -> str:
    total = len(hierarchy.preferences)
    what = "study result" if hierarchy.evidence == "study" else "network estimate"
    return (
        f"{kind} of {plural(total, what)}, marked as {plural(hierarchy.wins, 'preference')} and "
        f"{plural(total - hierarchy.wins, 'tie')}."
    )
