"""The studies of all outcomes, each taken once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from nmaplug.core.text import in_blocks
from nmaplug.core.trials import PAIR
from nmaplug.nma.network import Network
from nmaplug.plots.bias import bias_of, plot_bias
from nmaplug.plots.modifiers import plot_modifiers

MOST_TREATMENTS, MOST_COMPARISONS, COVARIATES_ACROSS = 20, 24, 4


@dataclass(frozen=True)
class AllStudies:
    """A study is known by its name."""

    networks: Sequence[tuple[str, Network]]

    @cached_property
    def _pairs(self) -> pd.DataFrame:
        """Each study's pairs of treatments, all in one order."""
        rows = pd.concat(n.trials.contrasts[["study", *PAIR]] for _, n in self.networks)
        place = {name: k for k, name in enumerate(self.treatments)}
        first, second = rows["treatment1"], rows["treatment2"]
        in_order = first.map(place) < second.map(place)
        rows = rows.assign(
            treatment1=first.where(in_order, second), treatment2=second.where(in_order, first)
        )
        return rows.drop_duplicates()

    @cached_property
    def treatments(self) -> list[str]:
        return list(dict.fromkeys(t for _, n in self.networks for t in n.trials.treatments))

    @cached_property
    def names(self) -> list[str]:
        return list(self._pairs["study"].unique())

    @property
    def multiarm(self) -> int:
        return int((self._pairs["study"].value_counts() > 1).sum())

    @cached_property
    def _grades(self) -> "list[tuple[str, pd.Series[float]]]":
        grades = ((name, bias_of(network)) for name, network in self.networks)
        return [(name, own) for name, own in grades if own is not None]

    @cached_property
    def bias(self) -> "pd.Series[float] | None":
        """Each study's worst grade on any outcome."""
        if not self._grades:
            return None
        return pd.concat(own for _, own in self._grades).groupby(level=0).max().reindex(self.names)

    @property
    def has_bias_codes(self) -> bool:
        return any(network.trials.risk_of_bias for _, network in self.networks)

    @property
    def bias_differs(self) -> bool:
        """Between outcomes, for some study."""
        return bool(
            (pd.concat(own for _, own in self._grades).groupby(level=0).nunique() > 1).any()
        )

    def bias_figure(self) -> Figure:
        assert self.bias is not None
        groups = {"All studies": self.bias}
        if len(self.networks) > 1:
            groups |= {f"Outcome: {name}": own for name, own in self._grades}
        arms = (
            self._pairs.melt("study", value_name="treatment").groupby("treatment")["study"].unique()
        )
        busiest = arms.map(len)[self.treatments].nlargest(MOST_TREATMENTS).index
        return plot_bias(groups | {f"With {name}": self.bias[arms[name]] for name in busiest})

    @cached_property
    def comparisons(self) -> dict[tuple[str, str], list[str]]:
        """The studies of each, those with most first."""
        studies: dict[tuple[str, str], list[str]] = {}
        for study, first, second in self._pairs.to_numpy():
            studies.setdefault((first, second), []).append(study)
        return dict(sorted(studies.items(), key=lambda item: -len(item[1])))

    @cached_property
    def covariates(self) -> pd.DataFrame:
        """Those that vary, but for a graded risk of bias. The first outcome's value counts."""
        columns: dict[str, pd.Series] = {}
        for _, network in self.networks:
            table = network.trials.covariates.set_index("study")
            for name in network.description.covariates:
                if name != network.trials.risk_of_bias or self.bias is None:
                    own = table[name].reindex(self.names)
                    is_alike = name in columns and columns[name].dtype == own.dtype
                    columns[name] = (
                        columns[name].fillna(own) if is_alike else columns.get(name, own)
                    )
        return pd.DataFrame({name: own for name, own in columns.items() if own.nunique() > 1})

    @property
    def comparisons_shown(self) -> int:
        return min(len(self.comparisons), MOST_COMPARISONS)

    def modifier_pages(self) -> list[Figure]:
        shown = dict(list(self.comparisons.items())[:MOST_COMPARISONS])
        blocks = in_blocks(list(self.covariates), COVARIATES_ACROSS)
        return [plot_modifiers(shown, self.covariates[list(block)]) for block in blocks]
