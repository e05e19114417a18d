"""Tables of the studies: how many, how large, and how they differ."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from nmaplug.core.measures import Z95
from nmaplug.core.numbers import brief, count, number, percent, span
from nmaplug.core.scale import Scale
from nmaplug.core.trials import PAIR
from nmaplug.nma.description import as_words
from nmaplug.nma.network import Network
from nmaplug.report.tables import Columns


def versus(rows: pd.DataFrame) -> list[str]:
    return list(rows["treatment1"] + " v " + rows["treatment2"])


@dataclass(frozen=True)
class TrialTables:
    network: Network
    scale: Scale

    @property
    def participants(self) -> float | None:
        sizes = self.network.description.treatments["participants"]
        return None if sizes.isna().any() else float(sizes.sum())

    @property
    def multiarm_studies(self) -> int:
        return int((self.network.trials.contrasts["study"].value_counts() > 1).sum())

    @property
    def single_study_comparisons(self) -> int:
        return int((self.network.description.comparisons["studies"] == 1).sum())

    @property
    def single_study_treatments(self) -> list[str]:
        rows = self.network.description.treatments
        return list(rows.loc[rows["studies"] == 1, "treatment"])

    @property
    def comparisons(self) -> pd.DataFrame:
        return self.network.description.comparisons

    def by_treatment(self) -> Columns:
        rows = self.network.description.treatments
        columns = {"Treatment": list(rows["treatment"])} | _totals(rows)
        if "Participants" in columns and "Events" in columns:
            columns["Crude risk"] = [percent(r, 1) for r in rows["events"] / rows["participants"]]
        return columns

    def by_comparison(self) -> Columns:
        return {"Comparison": versus(self.comparisons)} | _totals(self.comparisons)

    def risk_of_bias(self) -> Columns:
        levels = self.network.description.levels
        rows = levels[levels["covariate"] == self.network.trials.risk_of_bias]
        return {
            "Risk of bias": rows["level"].fillna("Not reported"),
            "Studies": map(count, rows["studies"]),
            "Share of studies": map(percent, rows["studies"] / rows["studies"].sum()),
        }

    def covariates(self) -> Columns:
        rows, names = self.comparisons, self.network.description.covariates
        columns = {"Comparison": versus(rows), "Studies": list(map(count, rows["studies"]))}
        return columns | {self._heading(name): self._summaries(name) for name in names}

    @property
    def arm_layout(self) -> str | None:
        """Which results of the arms the study table shows."""
        held = set(self.network.trials.arms.dropna(axis=1, how="all").columns)
        layouts = {"events/time": {"events", "time"}, "events/n": {"events", "n"}}
        layouts |= {"mean": {"mean", "sd", "n"}, "n": {"n"}}
        return next((name for name, needed in layouts.items() if needed <= held), None)

    def studies(self) -> Columns:
        trials, layout = self.network.trials, self.arm_layout
        arms: dict[str, list[str]] = {study: [] for study in trials.studies}
        for arm in trials.arms.to_dict("records"):
            arms[arm["study"]].append(arm["treatment"] + self._arm_result(arm, layout))
        cells = ["; ".join(study) for study in arms.values()]
        columns: dict[str, Any] = {"Study": list(arms), "Arms": cells}
        for name in self.network.description.covariates:
            values = trials.covariates[name]
            is_number = pd.api.types.is_numeric_dtype(values)
            columns[self._heading(name)] = (
                [brief(v, 3) for v in values] if is_number else as_words(values)
            )
        return columns

    def study_effects(self) -> Columns:
        rows = self.network.trials.contrasts
        reach = Z95 * rows["se"]
        rows = rows.assign(lower=rows["effect"] - reach, upper=rows["effect"] + reach)
        return {
            "Study": rows["study"],
            "Comparison": versus(rows),
            self.scale.heading: self.scale.intervals(rows),
        }

    def _heading(self, covariate: str) -> str:
        if covariate == self.network.trials.risk_of_bias:
            return "Risk of bias"
        taken = covariate in ("Study", "Arms", "Comparison", "Studies", "Risk of bias")
        return f"{covariate} (covariate)" if taken else covariate

    def _arm_result(self, arm: dict[Any, Any], layout: str | None) -> str:
        if layout == "mean":
            mean, sd = (number(arm[key], self.scale.digits) for key in ("mean", "sd"))
            return f": {mean}\xa0({sd}), n\xa0=\xa0{count(arm['n'])}"
        return f":\xa0{'/'.join(count(arm[key]) for key in layout.split('/'))}" if layout else ""

    def _summaries(self, covariate: str) -> list[str | None]:
        described, cells = self.network.description, {}
        numeric, categorical = (
            rows[rows["covariate"] == covariate]
            for rows in (described.numeric, described.categorical)
        )
        for row in numeric.to_dict("records"):
            text = brief(row["median"], 3)
            if row["lowest"] < row["highest"]:
                text += f" ({span(brief(row['lowest'], 3), brief(row['highest'], 3))})"
            if row["studies"] and row["missing"]:
                text += f"; {row['missing']}\xa0NR"
            cells[row["treatment1"], row["treatment2"]] = text if row["studies"] else "NR"
        for pair, rows in categorical.fillna({"level": "NR"}).groupby(PAIR):
            # A count in brackets after a level that is itself a number needs a name.
            opening = "\xa0(n\xa0=\xa0" if rows["level"].str.fullmatch(r"[\d.]+").any() else "\xa0("
            words = list(rows["level"] + opening + rows["studies"].astype(str) + ")")
            cells[pair[0], pair[1]] = "; ".join(words)
        return [cells.get(pair) for pair in self.comparisons[PAIR].itertuples(False, None)]


def _totals(rows: pd.DataFrame) -> dict[str, list[str]]:
    known = rows[["studies", "participants", "events"]].dropna(axis=1, how="all")
    return {str(name).capitalize(): list(map(count, totals)) for name, totals in known.items()}
