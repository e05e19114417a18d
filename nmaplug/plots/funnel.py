"""The comparison-adjusted funnel plot."""

import numpy as np
from matplotlib.figure import Figure

from nmaplug.core.measures import Z95
from nmaplug.core.scale import Scale
from nmaplug.core.text import plural
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.effects import effect_axis
from nmaplug.plots.rows import Mark

SHARED = Mark("Comparison with several studies", style.BLUE, "o")
ALONE = Mark("Only study of its comparison", style.INK, "^", filled=False)


@style.house_style
def plot_funnel(ranking: Network) -> Figure:
    """Each study's effect, centred on the direct estimate of its comparison, against its error.

    Pairs are read in the stated order of the treatments.
    """
    rows, scale = ranking.consistency.funnel, Scale.of(ranking.trials)
    alone = ~rows.duplicated(["treatment1", "treatment2"], keep=False)
    alt = (
        f"Comparison-adjusted funnel plot of {plural(len(rows), 'study result')}, with the least "
        "precise at the bottom."
    )
    figure = style.new_figure(5.4, 3.7, alt, constrained=False)
    axes = style.axes_at(figure, 0.85, 0.72, 4.35, 2.9)
    depth = 1.05 * rows["se"].max()
    edge = Z95 * depth
    axes.fill([-edge, 0, edge], [depth, 0, depth], color=style.SHADE, lw=0)
    axes.axvline(0, color=style.GREY, lw=0.6)
    crowded = len(rows) > 1000
    for mark, chosen in ((SHARED, rows[~alone]), (ALONE, rows[alone])):
        look = mark.options(ms=1.6 if crowded else 3.6, mew=0.6, alpha=0.8, ls="")
        if len(chosen):
            points = chosen["centred_effect"], chosen["se"]
            axes.plot(*points, label=mark.name, rasterized=crowded, **look)
    reach = 1.05 * max(edge, float(np.abs(rows["centred_effect"]).max()))
    effect_axis(axes, -reach, reach, is_ratio=scale.measure.is_ratio)
    centring = "divided by" if scale.measure.is_ratio else "less"
    axes.set_xlabel(f"{scale.name}, {centring} the direct estimate of its comparison")
    axes.set(ylim=(depth, 0), ylabel=scale.error_name)
    figure.legend(loc="lower center", ncols=2, borderaxespad=0.1, markerscale=2 if crowded else 1)
    return figure
