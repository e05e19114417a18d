"""What studies at each risk of bias contribute to the estimates against the reference."""

import numpy as np
from matplotlib.figure import Figure

from nmaplug.certainty.domains import NAMES, grade_shares
from nmaplug.certainty.grades import require_known_grades
from nmaplug.core.errors import InputError, require_choice
from nmaplug.core.numbers import percent
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.quadas_lights import LIGHTS

MOST_BARS = 40
LABELS = ("Low", "Moderate or unclear", "High", "Not given")


@style.house_style
def plot_contributions(network: Network, role: str = "risk_of_bias") -> Figure:
    """A bar for each treatment, the most favourable first. `role` may also be "indirectness"."""
    require_choice("The role", role, NAMES)
    if network.contributions is None or not getattr(network.trials, role):
        raise InputError(f"This needs contributions, and the {NAMES[role]} of the studies.")
    grades, reference = getattr(network.settings, "grades", {}), network.reference
    require_known_grades(network.trials, grades)
    by_pair = grade_shares(network, grades)
    names = network.fit.against(reference, network.settings.better)["treatment1"].tolist()[
        :MOST_BARS
    ]
    pairs = (sorted([name, reference], key=network.trials.treatments.index) for name in names)
    shares = np.array([by_pair[role, first, second] for first, second in pairs])

    worst = int(shares[:, 2].argmax())
    alt = (
        f"Bar plot of what studies contribute to each estimate against {reference}, by their "
        f"{NAMES[role]}. Where that is high, they contribute at most {percent(shares[worst, 2])}, "
        f"for {names[worst]}."
    )
    figure = style.new_figure(5.6, 0.95 + 0.18 * len(names), alt)
    axes, y = figure.subplots(), np.arange(len(names))
    starts, keys = shares.cumsum(axis=1) - shares, {}
    for k, (label, light) in enumerate(zip(LABELS, LIGHTS.values(), strict=True)):
        if shares[:, k].any() or label != LABELS[-1]:
            keys[label] = axes.barh(
                y,
                shares[:, k],
                0.72,
                starts[:, k],
                color=light.colour,
                hatch=light.hatch,
                ec=style.INK,
                lw=0.4,
            )[0]
    axes.set_yticks(y, [name if len(name) < 41 else f"{name[:39]}…" for name in names])
    axes.set_xticks(np.linspace(0, 1, 5), [percent(share) for share in np.linspace(0, 1, 5)])
    axes.set(
        xlim=(0, 1),
        ylim=(len(names) - 0.4, -0.6),
        xlabel=f"Share of the estimate against {reference}",
    )
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    style.legend(
        figure, [*keys.values()], [*keys], loc="outside lower center", ncols=len(keys), fontsize=7.5
    )
    return figure
