"""The comparison-adjusted funnel plot."""

import numpy as np
from matplotlib.figure import Figure

from nmaplug.core.measures import Z95
from nmaplug.core.text import plural
from nmaplug.nma.consistency import against
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.effects import effect_axis
from nmaplug.plots.fonts import wrap
from nmaplug.plots.rows import Mark

OTHERS = Mark("Between other treatments", style.GREY, "^", filled=False)


@style.house_style
def plot_funnel(ranking: Network) -> Figure:
    """Each study's effect, centred on the direct estimate of its comparison, against its error.

    A pair that holds the reference is read against it, so that small-study effects all fall to one
    side. Other pairs are read in the stated order of the treatments.
    """
    ranking.fit.require_refits("A funnel plot")
    assert ranking.consistency
    reference, scale = ranking.reference, ranking.scale
    rows = against(ranking.consistency.funnel, reference)
    meets = rows["treatment2"] == reference
    marks = [
        (OTHERS, rows[~meets]),
        (Mark(wrap(f"Against {reference}", 2.6), marker="o"), rows[meets]),
    ]
    alt = (
        f"Comparison-adjusted funnel plot of {plural(len(rows), 'study result')}, with the least "
        "precise at the bottom."
    )
    figure = style.new_figure(5.4, 2.6, alt, constrained=False)
    axes = style.axes_at(figure, 0.85, 0.66, 4.35, 1.88)
    depth = 1.05 * rows["se"].max()
    edge = Z95 * depth
    axes.fill([-edge, 0, edge], [depth, 0, depth], color=style.SHADE, lw=0)
    axes.axvline(0, color=style.GREY, lw=0.6)
    crowded, keys = len(rows) > 1000, {}
    for mark, chosen in marks:
        look = mark.options(ms=1.6 if crowded else 3.6, mew=0.6, alpha=0.8, ls="")
        if len(chosen):
            points = chosen["centred_effect"], chosen["se"]
            keys[mark.name] = axes.plot(*points, rasterized=crowded, **look)[0]
    reach = 1.05 * max(edge, float(np.abs(rows["centred_effect"]).max()))
    effect_axis(axes, -reach, reach, is_ratio=scale.measure.is_ratio)
    centring = "divided by" if scale.measure.is_ratio else "less"
    axes.set_xlabel(f"{scale.name}, {centring} the direct estimate of its comparison")
    axes.set(ylim=(depth, 0), ylabel=scale.error_name)
    style.legend(
        figure,
        list(keys.values()),
        list(keys),
        loc="lower center",
        ncols=2,
        borderaxespad=0.1,
        markerscale=2 if crowded else 1,
    )
    return figure
