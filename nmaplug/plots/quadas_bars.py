"""QUADAS-2 judgements, domain by domain."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from nmaplug.core.text import plural
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import chosen_tests, names_of_tests
from nmaplug.plots.quadas_lights import LIGHTS, NOT_GIVEN, judgements_of

ROW, LEFT, BELOW = 0.23, 1.25, 0.7


@style.house_style
def plot_quadas_summary(fit: AccuracyFit, test: str | None = None) -> Figure:
    """The share of each judgement in each domain. A study counts once for each of its tests."""
    table = judgements_of(fit)
    tests = chosen_tests(test, names_of_tests(fit))
    table = table[table.index.get_level_values("test").isin(tests)]
    aspects, domains = (table.columns.get_level_values(name) for name in ("aspect", "domain"))
    y = np.arange(len(domains)) + 1.0 + (aspects != aspects[0])
    counts = {judgement: (table == judgement).sum().to_numpy() for judgement in LIGHTS}
    worst, unit = int(counts["high"].argmax()), "study" if len(tests) == 1 else "assessment"
    alt = (
        f"Bar plot of the QUADAS-2 judgements of {plural(len(table), unit)}. No domain is rated "
        f"high more often than {domains[worst]} ({aspects[worst]}), with {counts['high'][worst]}."
    )
    depth = ROW * (y[-1] + 1.2)
    figure = style.new_figure(5.6, depth + BELOW, alt, constrained=False)
    axes = style.axes_at(figure, LEFT, BELOW, 5.6 - LEFT - 0.25, depth)
    start, keys = np.zeros(len(y)), dict[str, Artist]()
    for judgement, light in LIGHTS.items():
        shares = 100 * counts[judgement] / len(table)
        if shares.any() or judgement != NOT_GIVEN:
            keys[judgement.capitalize()] = axes.barh(
                y, shares, 0.74, start, color=light.colour, hatch=light.hatch, ec=style.INK, lw=0.4
            )[0]
        for middle, down, share, amount in zip(
            start + shares / 2, y, shares, counts[judgement], strict=True
        ):
            if share >= 5:
                paper = {"boxstyle": "round,pad=0.12", "fc": "white", "lw": 0}
                axes.text(middle, down, str(amount), size=7, ha="center", va="center", bbox=paper)
        start = start + shares
    for aspect in aspects.unique():
        axes.text(0, y[aspects == aspect][0] - 0.6, aspect.capitalize(), weight="bold")
    axes.set_yticks(y, [domain.capitalize() for domain in domains])
    axes.set_xticks(range(0, 101, 25), [f"{share}%" for share in range(0, 101, 25)])
    axes.set(xlim=(0, 100), ylim=(y[-1] + 0.6, -0.6), xlabel=f"Of {plural(len(table), unit)}")
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    place = {"loc": "lower center", "ncols": len(keys), "borderaxespad": 0.1}
    style.legend(figure, [*keys.values()], [*keys], fontsize=7.5, **place)
    return figure
