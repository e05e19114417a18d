"""Network estimates against one treatment."""

from matplotlib.figure import Figure

from nmaplug.certainty.result import AT_MOST, rating_symbols
from nmaplug.nma.network import Network
from nmaplug.nma.printing import prediction_level
from nmaplug.plots.rows import RowPlot
from nmaplug.ranking.result import Ranking


def plot_forest(result: Network, reference: str | None = None) -> Figure:
    """Network estimates against `reference`, with confidence and prediction intervals.

    `result` may be a ranking. The reference is by default that of the analysis.
    """
    return forest_rows(result, reference).figure()


def forest_rows(network: Network, reference: str | None = None) -> RowPlot:
    scale, better = network.scale, network.settings.better
    reference = network.trials.reference_named(reference or network.reference)
    rows = network.fit.against(reference, better)
    columns = {scale.heading: scale.intervals(rows)}
    if rows["predict_lower"].notna().any():
        limits = map(scale.limits, rows["predict_lower"], rows["predict_upper"])
        columns[f"{prediction_level(network.fit)} prediction\ninterval"] = list(limits)
        rows = rows.assign(outer_lower=rows["predict_lower"], outer_upper=rows["predict_upper"])
    if isinstance(network, Ranking) and network.certainty:
        ratings = network.certainty.against(reference).loc[rows["treatment1"]]
        words = list(map(rating_dots, ratings["rating"], ratings["draft"]))
        columns["Certainty"] = [" ".join(reversed(cell.split(" ", 1))) for cell in words]
    first, last = rows.iloc[0], rows.iloc[-1]
    return RowPlot(
        rows=rows.rename(columns={"treatment1": "label", "effect": "estimate"}),
        heading="Treatment",
        columns=columns,
        axis_label=f"{scale.name} against {reference}",
        alt=(
            f"Forest plot of each treatment's {scale.measure.name} against {reference}, from "
            f"{scale.value(first['effect'])} for {first['treatment1']} to "
            f"{scale.value(last['effect'])} for {last['treatment1']}."
        ),
        is_ratio=scale.measure.is_ratio,
        sides=favours(better, "the treatment", reference),
    )


def rating_dots(rating: str, is_draft: bool) -> str:
    """As in "●●○○ ≤ low*", for a draft of at most low certainty."""
    return f"{dots(rating)} {rating.replace(AT_MOST, '≤ ')}{'*' * is_draft}"


def dots(rating: str) -> str:
    """GRADE's circles, in signs that stay clear when small."""
    return rating_symbols(rating).replace("⊕", "●").replace("◯", "○")


def favours(better: str | None, first: str, second: str) -> tuple[str, str] | None:
    """What low and high effects of `first` versus `second` mean, if that is known."""
    low, high = (second, first) if better == "higher" else (first, second)
    return (f"Favours {low}", f"Favours {high}") if better else None
