"""The tables and figures of Owen et al. (2018), recomputed under the published prior."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import pandas as pd

from nmaplug.core.numbers import interval, number
from nmaplug.data import read_accuracy
from nmaplug.datasets import DATA, example_path
from nmaplug.dta import AccuracyFit, fit_dta
from nmaplug.dta.parts import MEASURES
from nmaplug.plots.network import plot_network
from nmaplug.plots.roc import plot_roc, plot_thresholds
from nmaplug.report.accuracy.checks import NAMES
from nmaplug.report.tables import Columns
from nmaplug.report.text import bold, lines
from nmaplug.spec.accuracy import VARIANTS

KEYS = ["variant", "constrained", "quantity", "stat"]
SHORT = {"sensitivity": "sens", "specificity": "spec"}
LEVELS = {"study": "study", "study_test": "studytest", "table": "obs"}
STATS = {"mean": "mean", "sd": "sd", "q50": "median", "q025": "lower", "q975": "upper"}
DRAWS = 12_000

# The printed numbers are rounded, and carry the Monte Carlo error of the paper's own chains.
TOLERANCES = {
    "Mean accuracy or difference": 0.015,
    "Limit of an accuracy": 0.03,
    "Limit of a difference": 0.04,
    "P(best)": 0.025,
    "Rank": 0.0,
    "SD": 0.04,
    "Correlation": 0.06,
    "DIC": 1.0,
}


def published_fits() -> dict[tuple[str, bool], AccuracyFit]:
    """The six models of Table 2, by variant and constraint."""
    data = read_accuracy(example_path("mmse_moca"))
    return {
        (variant, constrained): fit_dta(
            data,
            "below",
            variant=variant,
            constrained=constrained,
            prior="published",
            draws=DRAWS,
            companions=False,
        )
        for variant, constrained in product(VARIANTS, (False, True))
    }


def quantities(fit: AccuracyFit) -> Iterator[tuple[str, "pd.Series[float]"]]:
    """Each summary of a fit, under the name that the list of printed numbers gives it."""
    yield "DIC", pd.Series({"mean": fit.fits["dic"].iloc[0]})
    for _, row in fit.accuracy.iterrows():
        yield f"{SHORT[row['measure']]}[{row['label']}]", row
    for _, row in fit.ranks[fit.ranks["measure"].isin(MEASURES)].iterrows():
        name = f"{SHORT[row['measure']]}[{row['label']}]"
        yield f"rank_{name}", row
        yield f"pbest_{name}", pd.Series({"mean": row["p_best"]})
    for _, row in fit.differences[fit.differences["measure"].isin(MEASURES)].iterrows():
        name = f"diff_{SHORT[row['measure']]}"
        yield f"{name}[{row['label1']}-{row['label2']}]", row
        flipped = {"mean": -row["mean"], "lower": -row["upper"], "upper": -row["lower"]}
        yield f"{name}[{row['label2']}-{row['label1']}]", pd.Series(flipped)
    for _, row in fit.variance.iterrows():
        short = SHORT.get(row["measure"])
        name = f"sd_{LEVELS[row['level']]}_{short}" if short else "rho"
        yield name if pd.isna(row["test"]) else f"{name}[{row['test']}]", row


def kind_of(quantity: str, stat: str) -> str:
    start = quantity.split("[")[0].split("_")[0]
    kinds = {"pbest": "P(best)", "rank": "Rank", "sd": "SD", "rho": "Correlation", "DIC": "DIC"}
    if start in kinds:
        return kinds[start]
    if stat == "mean":
        return "Mean accuracy or difference"
    return "Limit of a difference" if start == "diff" else "Limit of an accuracy"


def compare(fits: dict[tuple[str, bool], AccuracyFit]) -> pd.DataFrame:
    """Every printed number of Tables 2 to 4 and section 5.1.2, with `computed` and `agrees`."""
    table = pd.read_csv(DATA / "dta_published.csv", dtype={"constrained": bool})
    table["variant"] = table["variant"].str.replace("_", "-")
    rows = {model: dict(quantities(fit)) for model, fit in fits.items()}
    keys = table[KEYS].to_numpy()
    table["computed"] = [float(rows[v, c][quantity][STATS[stat]]) for v, c, quantity, stat in keys]
    table["kind"] = [kind_of(quantity, stat) for _, _, quantity, stat in keys]
    table["gap"] = (table["computed"] - table["printed"]).abs()
    return table.assign(agrees=table["gap"] <= table["kind"].map(TOLERANCES))


def compare_table_1(fit: AccuracyFit) -> pd.DataFrame:
    """The printed exact intervals, with ours in columns that end in `_computed`."""
    printed = pd.read_csv(DATA / "dta_published_studies.csv")
    return printed.merge(fit.observed, on=["study", "label"], suffixes=("", "_computed"))


@dataclass(frozen=True)
class Tables:
    """The paper's tables. A cell has the printed value above the computed one."""

    compared: pd.DataFrame
    labels: list[str]

    def cell(self, variant: str, constrained: bool, quantity: str) -> object:
        table = self.compared
        rows = table[(table[KEYS[:3]] == (variant, constrained, quantity)).all(axis=1)]
        digits = 0 if quantity.startswith("rank") else 2
        texts = []
        for source in ("printed", "computed"):
            first, *rest = rows[source]
            beside = f" ({number(rest[0])})" if rest else ""
            limits = len(rest) == 2
            texts.append(
                interval(first, rest[0], rest[1], digits) if limits else number(first) + beside
            )
        return lines(texts[0], texts[1] if rows["agrees"].all() else bold(texts[1]))

    def agreement(self) -> Columns:
        kinds = self.compared.groupby("kind")
        return {
            "Quantity": list(TOLERANCES),
            "Printed numbers": kinds.size()[list(TOLERANCES)],
            "Within tolerance": kinds["agrees"].sum()[list(TOLERANCES)],
            "Largest gap": [number(gap, 3) for gap in kinds["gap"].max()[list(TOLERANCES)]],
            "Tolerance": [number(tolerance, 3) for tolerance in TOLERANCES.values()],
        }

    def variance(self, table: str) -> Columns:
        """Table 2, or the numbers of section 5.1.2."""
        printed = self.compared[self.compared["table"] == table]
        rows = printed[["variant", "quantity"]].drop_duplicates()
        words = {"sd_obs_": "SD between tables, ", "sd_studytest_": "SD between tests, "}
        words |= {"sd_study_": "SD between studies, ", "rho": "Correlation", r"\[": ", ", "]": ""}
        names = rows["quantity"].replace(words | {v: k for k, v in SHORT.items()}, regex=True)
        variants = rows["variant"].map(NAMES)
        return {"Variant": variants.where(variants != variants.shift(), ""), "Quantity": names} | {
            heading: [self.cell(variant, constrained, name) for variant, name in rows.to_numpy()]
            for heading, constrained in (("Unconstrained", False), ("Constrained", True))
        }

    def accuracy(self, constrained: bool) -> Columns:
        headings = {SHORT[m]: m.capitalize() for m in MEASURES}
        for measure, short in SHORT.items():
            headings |= {
                f"rank_{short}": f"Rank, {measure}",
                f"pbest_{short}": f"P(best), {measure}",
            }
        return {"Test": self.labels} | {
            heading: [self.cell("common", constrained, f"{name}[{label}]") for label in self.labels]
            for name, heading in headings.items()
        }

    def differences(self) -> Columns:
        def entry(row: int, column: int) -> object:
            name = "diff_sens" if column > row else "diff_spec"
            pair = f"{self.labels[column]}-{self.labels[row]}"
            return None if row == column else self.cell("common", True, f"{name}[{pair}]")

        places = range(len(self.labels))
        return {"Test": self.labels} | {
            self.labels[column]: [entry(row, column) for row in places] for column in places
        }


def table_1(compared: pd.DataFrame) -> Columns:
    columns = {"Study": compared["study"], "Test": compared["label"]}
    columns |= {name.upper(): compared[name] for name in ("tp", "fp", "fn", "tn")}
    estimates = {}
    for measure in MEASURES:
        names = [measure, f"{measure}_lower", f"{measure}_upper"]
        both = compared[names + [f"{name}_computed" for name in names]].to_numpy()
        estimates[measure.capitalize()] = [lines(interval(*r[:3]), interval(*r[3:])) for r in both]
    return {**columns, **estimates}


def context() -> dict[str, object]:
    fits = published_fits()
    fit, compared = fits["common", True], compare(fits)
    studies = compare_table_1(fit)
    names = [measure + end for measure in MEASURES for end in ("", "_lower", "_upper")]
    gaps = [studies[name] - studies[f"{name}_computed"] for name in names]
    return {
        "fit": fit,
        "converged": all(fit.converged for fit in fits.values()),
        "compared": compared,
        "tables": Tables(compared, list(fit.tests["label"])),
        "table_1": table_1(studies),
        "table_1_gaps": pd.concat(gaps).abs(),
    } | {draw.__name__: draw for draw in (plot_network, plot_roc, plot_thresholds)}
