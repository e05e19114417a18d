"""What studies at each risk of bias contribute to the estimates against the reference."""

import numpy as np
from matplotlib.figure import Figure

from nmaplug.certainty.domains import NAMES, grade_shares
from nmaplug.certainty.grades import require_known_grades
from nmaplug.core.errors import InputError, require_choice
from nmaplug.core.numbers import percent
from nmaplug.nma.network import Network
from nmaplug.plots.bias import has_known_grades, stated_grades
from nmaplug.plots.shares import grade_bars

MOST_BARS = 40


def contributing_roles(network: Network) -> list[str]:
    """Those by which contributions can be drawn."""
    is_graded = has_known_grades(network.trials, stated_grades(network))
    return [
        role
        for role in NAMES
        if getattr(network.trials, role) and network.contributions and is_graded
    ]


def plot_contributions(network: Network, role: str = "risk_of_bias") -> Figure:
    """A bar for each treatment, the most favourable first. `role` may also be "indirectness"."""
    require_choice("The role", role, NAMES)
    if network.contributions is None or not getattr(network.trials, role):
        raise InputError(f"This needs contributions, and the {NAMES[role]} of the studies.")
    grades, reference = stated_grades(network), network.reference
    require_known_grades(network.trials, grades)
    by_pair = grade_shares(network, grades)
    names = list(network.fit.against(reference, network.settings.better)["treatment1"][:MOST_BARS])
    pairs = (sorted([name, reference], key=network.trials.treatments.index) for name in names)
    shares = np.array([by_pair[role, first, second] for first, second in pairs])

    worst = int(shares[:, 2].argmax())
    alt = (
        f"Bar plot of what studies contribute to each estimate against {reference}, by their "
        f"{NAMES[role]}. Where that is high, they contribute at most {percent(shares[worst, 2])}, "
        f"for {names[worst]}."
    )
    return grade_bars(names, shares, f"Share of the estimate against {reference}", alt)
