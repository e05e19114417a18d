"""The league table: network estimates below the diagonal, and direct ones above."""

from functools import cached_property

import pandas as pd

from nmaplug.certainty.result import rating_level
from nmaplug.core.trials import PAIR
from nmaplug.nma.network import Network
from nmaplug.plots.fonts import shortened, text_width
from nmaplug.plots.forest import dots
from nmaplug.plots.style import WIDTH
from nmaplug.ranking.result import Ranking
from nmaplug.report.text import Markdown, bold, lines

MOST_TREATMENTS = 18
LANDSCAPE, PADDING = 10.7, 0.03
"""In inches: the width of a landscape page's text, and the margins of a cell."""
FILLS = ("8fb8de", "b9d3ea", "dfeaf5", "f5f5f5")
"""From high certainty to very low."""
DIAGONAL = "d9d9d9"

Estimate = tuple[float, float, float]


class League:
    """Each cell is the treatment earlier on the diagonal against the later one.

    Attributes:
        order: Best first: by the hierarchy, else by P-score, else as stated.
        size: Of the text, in points.
        labels: What the diagonal calls each treatment.
    """

    def __init__(self, network: Network) -> None:
        self._network, self.order = network, _order(network)
        count, scale = len(self.order), network.scale
        shown = [*self._estimates.values(), *self._direct.values()]
        limits = [scale.limits(lower, upper) for _, lower, upper in shown]
        values = [f"{scale.value(effect)} ●●●●" for effect, _, _ in shown]
        words = [word for name in self.order for word in name.split()]
        self.is_landscape = count * (self._widest(limits + words, 7) + 2 * PADDING) > WIDTH
        self.is_landscape &= count > 6
        self._column = (LANDSCAPE if self.is_landscape else WIDTH) / count - PADDING
        self.size = 7 if self._widest(limits + values, 7) <= self._column else 6
        self._is_stacked = self._widest(limits, self.size) > self._column
        self.labels = [self._label(name, k) for k, name in enumerate(self.order, 1)]

    @staticmethod
    def _widest(texts: list[str], size: float) -> float:
        return max(text_width(text, size, bold=True) for text in texts)

    def _label(self, name: str, place: int) -> str:
        """A name that does not fit is numbered, and shortened."""
        fits = self._widest(name.split(), self.size) <= self._column
        if fits and text_width(name, self.size, bold=True) <= 2.2 * self._column:
            return name
        return f"{shortened(name, self._column, self.size, bold=True)} ({place})"

    @property
    def key(self) -> list[str]:
        pairs = enumerate(zip(self.order, self.labels, strict=True), 1)
        return [f"({place}) {name}" for place, (name, label) in pairs if name != label]

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        return [
            (first, second) for k, first in enumerate(self.order) for second in self.order[k + 1 :]
        ]

    def _of_pairs(self, rows: pd.DataFrame, columns: list[str]) -> dict[tuple[str, str], Estimate]:
        """Those of the table's pairs that the rows hold, each the right way round."""
        both = {}
        for first, second, effect, lower, upper in rows[[*PAIR, *columns]].to_numpy():
            both[first, second] = effect, lower, upper
            both[second, first] = -effect, -upper, -lower
        return {pair: both[pair] for pair in self._pairs if pair in both}

    @cached_property
    def _estimates(self) -> dict[tuple[str, str], Estimate]:
        return self._of_pairs(self._network.fit.rows(), ["effect", "lower", "upper"])

    @cached_property
    def _direct(self) -> dict[tuple[str, str], Estimate]:
        if (consistency := self._network.consistency) is None:
            return {}
        rows = consistency.splits[consistency.splits["model"] == self._network.fit.main]
        return self._of_pairs(rows, ["direct", "direct_lower", "direct_upper"])

    @cached_property
    def _ratings(self) -> dict[frozenset[str], str]:
        if not (isinstance(self._network, Ranking) and self._network.certainty):
            return {}
        rows = self._network.certainty.ratings[[*PAIR, "rating"]].to_numpy()
        return {frozenset(pair): rating for *pair, rating in rows}

    @property
    def is_rated(self) -> bool:
        return bool(self._ratings)

    @property
    def markdown(self) -> Markdown:
        cells = {
            (name, name): _filled(bold(label), DIAGONAL)
            for name, label in zip(self.order, self.labels, strict=True)
        }
        for first, second in self._pairs:
            rating = self._ratings.get(frozenset((first, second)))
            cells[second, first] = self._cell(self._estimates[first, second], rating)
        cells |= {pair: self._cell(estimate, None) for pair, estimate in self._direct.items()}
        rows = [[cells.get((row, column), "") for column in self.order] for row in self.order]
        head = [[""] * len(rows), [":-:"] * len(rows)]
        return Markdown("\n".join(f"| {' | '.join(row)} |" for row in head + rows))

    def _cell(self, estimate: Estimate, rating: str | None) -> Markdown:
        (effect, lower, upper), scale = estimate, self._network.scale
        value, limits = scale.value(effect), scale.limits(lower, upper)
        text = lines(
            f"{value} {dots(rating)}" if rating else value,
            *(
                limits.replace("\xa0to\xa0", "\xa0to\n").split("\n")
                if self._is_stacked
                else [limits]
            ),
        )
        text = bold(text) if lower > 0 or upper < 0 else text
        return _filled(text, FILLS[rating_level(rating)]) if rating else text


def _filled(text: Markdown, fill: str) -> Markdown:
    return Markdown(f'[{text}]{{fill="{fill}"}}')


def _order(network: Network) -> list[str]:
    """Of a large network, the best and the reference."""
    order = list(network.trials.treatments)
    if isinstance(network, Ranking) and not network.hierarchy.obstacle:
        order = list(network.abilities["treatment"])
    elif network.scores:
        order = list(network.metrics["treatment"])
    others = [name for name in order if name != network.reference][: MOST_TREATMENTS - 1]
    return [name for name in order if name == network.reference or name in others]
