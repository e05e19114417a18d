"""All treatments by all outcomes: the size, direction and certainty of each effect."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from nmaplug.core.errors import InputError
from nmaplug.core.numbers import percent
from nmaplug.core.text import in_blocks
from nmaplug.nma.network import Network
from nmaplug.plots import style
from nmaplug.plots.forest import rating_dots
from nmaplug.review.findings import findings_of
from nmaplug.review.result import Review
from nmaplug.review.together import Together

Outcomes = Sequence[tuple[str, Network]]

ACROSS, DOWN = 4, 22
ROW, HEAD, KEY, NAMES = 0.28, 0.34, 0.58, 1.35
"""In inches: the height of a row, of the headings and of the key, and the width of the names."""
LOOKS = {
    ("better", True): ("#8fb8de", "▲", "Significantly better"),
    ("better", False): ("#dfeaf5", "△", "Better, but not significantly"),
    ("worse", True): ("#f2a872", "▼", "Significantly worse"),
    ("worse", False): ("#fce6d4", "▽", "Worse, but not significantly"),
}
NO_DIRECTION = {"higher": "↑", "lower": "↓"}
SMALL = "#f1f1f1", "≈", "Estimate within the MCID"


def plot_outcomes(review: Review) -> Figure:
    """Each treatment's effect against the reference on each outcome, in one figure."""
    if not review.outcomes:
        raise InputError("This review has no outcome of treatments.")
    outcomes = list(review.outcomes.items())
    return _page(outcomes, _treatments(outcomes, review.together), review.together)


def outcome_pages(outcomes: Outcomes, together: Together | None, most: int) -> list[Figure]:
    """The same for the first `most` treatments, in parts that each fit a page."""
    return [
        _page(block, treatments, together)
        for block in in_blocks(outcomes, ACROSS)
        for treatments in in_blocks(_treatments(outcomes, together)[:most], DOWN)
    ]


def _treatments(outcomes: Outcomes, together: Together | None) -> list[str]:
    """In the overall order if there is one, and else in that of the first outcome."""
    estimates = (n.fit.against(n.reference, n.settings.better) for _, n in outcomes)
    names = list(dict.fromkeys(name for rows in estimates for name in rows["treatment1"]))
    overall = together.overall if together else None
    first = [] if overall is None else overall["treatment"].tolist()
    return list(dict.fromkeys([*filter(names.__contains__, first), *names]))


@style.house_style
def _page(outcomes: Outcomes, treatments: Sequence[str], together: Together | None) -> Figure:
    findings = [findings_of(network).drop_duplicates("treatment") for _, network in outcomes]
    weights = together.weights if together else {}
    column = min(1.75, (style.WIDTH - NAMES) / min(len(outcomes), ACROSS))
    width, depth = max(style.WIDTH, NAMES + column * len(outcomes)), ROW * len(treatments)
    alt = (
        f"Grid of {len(treatments)} treatments by {len(outcomes)} outcomes. Each cell gives the "
        "effect against the reference, whether it is better or worse, and its certainty."
    )
    letters = int(16 * column)
    headings = [_wrapped(name, letters - 2, 2) for name, _ in outcomes]
    head = HEAD + 0.12 * (bool(weights) + any("\n" in heading for heading in headings))
    figure = style.new_figure(width, depth + head + KEY, alt, constrained=False)
    axes = style.axes_at(
        figure, width - column * len(outcomes) - 0.02, KEY, column * len(outcomes), depth
    )
    axes.set(xlim=(0, len(outcomes)), ylim=(len(treatments), 0))
    axes.set_axis_off()
    for y, name in enumerate(treatments):
        axes.text(-0.06 / column, y + 0.5, _wrapped(name, 22, 2), ha="right", va="center")
    for x, ((outcome, network), rows) in enumerate(zip(outcomes, findings, strict=True)):
        basis = _wrapped(f"{network.trials.measure.code} against {network.reference}", letters, 1)
        basis += "\n" * bool(weights)
        basis += f"Weight {percent(weights[outcome])}" if outcome in weights else ""
        axes.text(x + 0.5, -0.12, basis, ha="center", va="bottom", size=7, color=style.GREY)
        above = -0.6 - 0.4 * bool(weights)
        axes.text(x + 0.5, above, headings[x], ha="center", va="bottom", weight="bold")
        cells = {row["treatment"]: row for row in rows.to_dict("records")}
        for y, name in enumerate(treatments):
            if name in cells:
                _draw_cell(axes, x, y, cells[name], network)
            else:
                absence = "Reference" if name == network.reference else "No data"
                axes.text(
                    x + 0.5, y + 0.5, absence, ha="center", va="center", size=7, color=style.GREY
                )
    _draw_key(figure, pd.concat(findings))
    return figure


def _wrapped(text: str, letters: int, lines: int) -> str:
    return textwrap.fill(text, letters, max_lines=lines, placeholder="…")


def _draw_cell(axes: Axes, x: int, y: int, row: Mapping[Any, Any], network: Network) -> None:
    is_clear = bool(row["lower"] * row["upper"] > 0)
    if row["direction"] in NO_DIRECTION:
        colour, sign = SMALL[0], NO_DIRECTION[row["direction"]] * is_clear
    else:
        colour, sign, _ = SMALL if row["size"] == "small" else LOOKS[row["direction"], is_clear]
    axes.add_patch(Rectangle((x, y), 1, 1, fc=colour, ec="white", lw=1.5))
    estimate = f"{sign} {network.scale.interval(row['effect'], row['lower'], row['upper'])}"
    is_rated = not pd.isna(row["rating"])
    axes.text(x + 0.5, y + (0.31 if is_rated else 0.52), estimate, ha="center", va="center", size=7)
    if is_rated:
        rating = rating_dots(row["rating"], row["draft"])
        axes.text(x + 0.5, y + 0.74, rating, ha="center", va="center", size=7)


def _draw_key(figure: Figure, rows: pd.DataFrame) -> None:
    looks = [*LOOKS.values(), *[SMALL] * bool(rows["size"].notna().any())]
    height = figure.get_size_inches()[1]
    style.legend(
        figure,
        [Patch(fc=colour, ec=style.RULE, lw=0.4) for colour, _, _ in looks],
        [f"{sign} {meaning}" for _, sign, meaning in looks],
        loc="upper center",
        bbox_to_anchor=(0.5, (KEY - 0.04) / height),
        ncols=3,
        fontsize=7,
        columnspacing=1.2,
        handlelength=1.3,
    )
    if rows["rating"].notna().any():
        key = "Certainty, from ●●●● high to ●○○○ very low. ≤ At most, as a domain was not assessed."
        key += " * A draft." * bool(rows["draft"].any())
        figure.text(0.5, 0.06 / height, key, ha="center", size=7)
