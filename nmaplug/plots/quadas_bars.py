"""QUADAS-2 judgements, domain by domain."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmaplug.core.arrays import Ints
from nmaplug.core.text import plural
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import chosen_tests, names_of_tests
from nmaplug.plots.quadas_lights import LIGHTS, NOT_GIVEN, judgements_of

ROW, LEFT, GAP, ABOVE, BELOW = 0.21, 1.15, 0.4, 0.24, 0.66


@style.house_style
def plot_quadas_summary(fit: AccuracyFit, test: str | None = None) -> Figure:
    """The share of each judgement in each domain. A study counts once for each of its tests."""
    table = judgements_of(fit)
    tests = chosen_tests(test, names_of_tests(fit))
    table = table[table.index.get_level_values("test").isin(tests)]
    highs, unit = (table == "high").sum(), "study" if len(tests) == 1 else "assessment"
    worst = table.columns.to_frame().iloc[int(highs.argmax())]
    alt = (
        f"Bar plot of the QUADAS-2 judgements of {plural(len(table), unit)}. No domain is rated "
        f"high more often than {worst['domain']} ({worst['aspect']}), with {highs.max()}."
    )
    aspects, domains = (table.columns.unique(name) for name in ("aspect", "domain"))
    depth, step = ROW * len(domains), (style.WIDTH - LEFT + GAP / 2) / len(aspects)
    figure = style.new_figure(style.WIDTH, ABOVE + depth + BELOW, alt, constrained=False)
    keys: dict[str, Artist] = {}
    for place, aspect in enumerate(aspects):
        axes = style.axes_at(figure, LEFT + place * step, BELOW, step - GAP, depth)
        own = table.loc[:, table.columns.get_level_values("aspect") == aspect]
        keys |= _bars(axes, own, domains.get_indexer(own.columns.get_level_values("domain")))
        axes.set_title(aspect.capitalize(), loc="left", y=1)
        axes.set_yticks(range(len(domains)), [domain.capitalize() for domain in domains])
        axes.set_xticks(range(0, 101, 25), [f"{share}%" for share in range(0, 101, 25)])
        axes.set(xlim=(0, 100), ylim=(len(domains) - 0.4, -0.4))
        axes.set_xlabel(f"Of {plural(len(table), unit)}")
        axes.tick_params(left=False, labelleft=not place)
        axes.spines["left"].set_visible(False)
    options = {"loc": "lower center", "ncols": len(keys), "borderaxespad": 0.1}
    style.legend(figure, [*keys.values()], [*keys], fontsize=7.5, **options)
    return figure


def _bars(axes: Axes, table: pd.DataFrame, y: Ints) -> dict[str, Artist]:
    """A bar for each column of judgements. Returns what it drew, under the names of the key."""
    start, keys = np.zeros(len(y)), dict[str, Artist]()
    for judgement, light in LIGHTS.items():
        counts = (table == judgement).sum().to_numpy()
        shares = 100 * counts / len(table)
        if shares.any() or judgement != NOT_GIVEN:
            keys[judgement.capitalize()] = axes.barh(
                y, shares, 0.74, start, color=light.colour, hatch=light.hatch, ec=style.INK, lw=0.4
            )[0]
        for middle, down, share, amount in zip(start + shares / 2, y, shares, counts, strict=True):
            if share >= 5:
                paper = {"boxstyle": "round,pad=0.12", "fc": "white", "lw": 0}
                axes.text(middle, down, str(amount), size=7, ha="center", va="center", bbox=paper)
        start = start + shares
    return keys
