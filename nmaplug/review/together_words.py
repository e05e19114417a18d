"""Several outcomes together, in sentences."""

from nmaplug.core.errors import listing
from nmaplug.core.numbers import percent
from nmaplug.core.text import aligned, paragraphs
from nmaplug.review.together import EQUAL, Together


def on_dominance(together: Together) -> str:
    across, free = f"Across {listing(together.outcomes)}", together.undominated
    meaning = (
        "One treatment dominates another if it is preferred on some outcome, and loses on none."
    )
    if together.dominance.empty:
        return f"{across}, no treatment dominates another. {meaning}"
    if not free:
        return f"{across}, every treatment is dominated by some other. {meaning}"
    return f"{across}, nothing dominates {listing(free, 'or', 12)}. {meaning}"


def on_weights(together: Together) -> list[str]:
    """Which treatment ranks first, and how far each weight can move before that changes."""
    if together.overall is None or together.weight_ranges is None:
        return []
    leaders = together.overall.loc[together.overall["rank"] == 1, "treatment"].tolist()
    weights = listing(f"{percent(weight)} on {name}" for name, weight in together.weights.items())
    verb = "ranks first" if len(leaders) == 1 else "share first place"
    said = [f"With weights of {weights}, {listing(leaders, most=6)} {verb}."]
    for outcome, rows in together.weight_ranges.groupby("outcome", sort=False):
        weight, stretches = together.weights[str(outcome)], rows.to_dict("records")
        around = [
            k for k, s in enumerate(stretches) if s["lower"] - EQUAL <= weight <= s["upper"] + EQUAL
        ]
        before, after = stretches[: around[-1]][-1:], stretches[around[0] + 1 :][:1]
        changes = [f"below {percent(s['upper'])}, to {s['leader']}" for s in before]
        changes += [f"above {percent(s['lower'])}, to {s['leader']}" for s in after]
        said.append(
            f"First place changes if the weight of {outcome!s} goes {', or '.join(changes)}."
            if changes
            else f"First place stays the same at any weight of {outcome!s}."
        )
    return said


def together_text(together: Together) -> str:
    lines = ["Several outcomes together", "=" * 25, on_dominance(together), *on_weights(together)]
    table = ""
    if (rows := together.overall) is not None:
        shares = list(map(percent, rows["share"]))
        table = aligned(
            {"Treatment": [*rows["treatment"]], "Rank": [*rows["rank"]], "Share": shares}
        )
    return paragraphs(lines, table, (f"Note: {note}" for note in together.notes))
