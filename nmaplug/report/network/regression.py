"""Tables of a meta-regression."""

from dataclasses import dataclass

from nmaplug.core.numbers import count, number, p_value, span
from nmaplug.nma import printing
from nmaplug.nma.network import Network
from nmaplug.nma.regression import Regression
from nmaplug.ranking.result import Ranking
from nmaplug.report.tables import Columns


@dataclass(frozen=True)
class RegressionTables:
    network: Network

    @property
    def _regression(self) -> Regression:
        assert self.network.regression
        return self.network.regression

    def tests(self) -> Columns:
        rows = self._regression.tests
        return {
            "Covariate": rows["covariate"],
            "Wald statistic": map(number, rows["statistic"]),
            "Slopes tested": map(count, rows["df"]),
            "p": map(p_value, rows["p_value"]),
        }

    def slopes(self) -> Columns:
        columns = printing.slope_columns(self._regression, self.network.scale)
        return columns | {"p": list(map(p_value, self._regression.slopes["p_value"]))}

    def effects(self) -> Columns:
        parts = printing.profile_tables(
            self._regression, self.network.scale, self.network.reference
        )
        return {heading: cells for part in parts for heading, cells in part.items()}

    def ranks(self) -> Columns:
        """The rank at each value, with the interval for the true rank."""
        if not (isinstance(self.network, Ranking) and self.network.hierarchies_at):
            return {}
        order = list(self.network.metrics["treatment"])
        columns = {}
        for at, rows in self.network.hierarchies_at.standings.groupby("at", sort=False):
            cells = {
                row["treatment"]: f"{row['rank']} ({span(str(row['lower']), str(row['upper']))})"
                for row in rows.dropna().to_dict("records")
            }
            columns[str(at)] = list(map(cells.get, order))
        return {"Treatment": order} | columns
