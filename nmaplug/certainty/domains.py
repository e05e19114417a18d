"""The draft judgement in each domain, with its reason.

No reason depends on which treatment of a pair comes first, or on the direction of the outcome.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmaplug.certainty.grades import GRADES, grade_of
from nmaplug.certainty.result import CONCERNS, NOT_ASSESSED
from nmaplug.core.arrays import Floats
from nmaplug.core.errors import listing
from nmaplug.core.numbers import p_equals, percent
from nmaplug.core.trials import PAIR
from nmaplug.nma.network import Network
from nmaplug.spec.options import RankSettings

Row = Mapping[Any, Any]

DOUBTFUL, SIGNIFICANT = 0.10, 0.05
ROUNDING = 1e-9
NAMES = {"risk_of_bias": "risk of bias", "indirectness": "indirectness"}
REACHES = (
    "does not change the conclusion",
    "crosses the line of no effect, but stops short of an important opposite effect",
    "includes an important effect in the opposite direction",
)


class Draft(NamedTuple):
    concern: str
    reason: str


class Drafts:
    """For the `estimates` of a network, under a range of equivalence on the analysis scale."""

    def __init__(
        self, network: Network, settings: RankSettings, limits: tuple[float, float]
    ) -> None:
        self.network, self.settings, self.limits = network, settings, limits
        splits = (
            network.consistency.splits if network.consistency else pd.DataFrame(columns=["model"])
        )
        rows = splits[splits["model"] == network.fit.main].to_dict("records")
        self._splits = {_pair(row): row for row in rows if not np.isnan(row["p_value"])}
        self._shares = grade_shares(network, settings.grades)
        self._reporting, self._by_design = _reporting(network), _by_design(network)

    def of(self, row: Row) -> dict[str, Draft]:
        """The six drafts for one row of the estimates."""
        return {
            "bias": self._from_studies("risk_of_bias", row),
            "reporting": self._reporting,
            "indirectness": self._from_studies("indirectness", row),
            "imprecision": self._imprecision(row),
            "heterogeneity": self._heterogeneity(row),
            "incoherence": self._incoherence(row),
        }

    def _from_studies(self, role: str, row: Row) -> Draft:
        """Studies with no grade could have any, so they never make for "none"."""
        name = NAMES[role]
        if not getattr(self.network.trials, role):
            return Draft(NOT_ASSESSED, f"The data do not give the studies' {name}.")
        if (shares := self._shares.get((role, *_pair(row)))) is None:
            return Draft(NOT_ASSESSED, "This fit does not say what each study contributes.")
        *known, unknown = shares
        best, worst = (
            _summary(known + unknown * np.eye(3)[k], self.settings.grade_by) for k in (0, 2)
        )
        graded = zip((*GRADES, "unknown"), shares.round(9), strict=True)
        parts = listing(f"{percent(share)} {grade}" for grade, share in graded if share)
        reason = f"By what the studies contribute, the {name} is {parts}."
        return Draft(CONCERNS[best] if best or not worst else NOT_ASSESSED, reason)

    def _crossed(self, effect: float, lower: float, upper: float) -> int:
        """How many an interval crosses of no effect, and the limit on the far side."""
        low, high = self.limits
        if low < lower and upper < high:
            return 0
        return int(lower < 0 < upper) + int(lower < low if effect > 0 else upper > high)

    def _imprecision(self, row: Row) -> Draft:
        crossed = self._crossed(row["effect"], row["lower"], row["upper"])
        if crossed:
            return Draft(CONCERNS[crossed], f"The confidence interval {REACHES[crossed]}.")
        is_inside = self.limits[0] < row["lower"] and row["upper"] < self.limits[1]
        where = (
            "lies within the range of equivalence"
            if is_inside
            else "does not cross the line of no effect"
        )
        return Draft("none", f"The confidence interval {where}.")

    def _heterogeneity(self, row: Row) -> Draft:
        if np.isnan(row["predict_lower"]):
            is_common = self.network.fit.main == "common"
            why = "The model assumes a common effect" if is_common else "There are too few studies"
            return Draft(NOT_ASSESSED, f"{why}, so there is no prediction interval.")
        wider = self._crossed(row["effect"], row["predict_lower"], row["predict_upper"])
        more = max(0, wider - self._crossed(row["effect"], row["lower"], row["upper"]))
        unlike = ", unlike the confidence interval" * bool(more)
        return Draft(
            CONCERNS[more], f"The prediction interval {REACHES[wider if more else 0]}{unlike}."
        )

    def _incoherence(self, row: Row) -> Draft:
        if (split := self._splits.get(_pair(row))) is None:
            return self._by_design
        p = p_equals(split["p_value"])
        if split["p_value"] >= DOUBTFUL:
            return Draft(
                "none", f"The direct and the indirect estimate do not clearly differ ({p})."
            )
        direct, indirect = (
            self._regions(split[f"{k}_lower"], split[f"{k}_upper"]) for k in ("direct", "indirect")
        )
        apart = min(2, int((direct != indirect).sum()))
        meaning = ("the same conclusion", "partly different conclusions", "different conclusions")
        reason = f"The direct and the indirect estimate differ ({p}), and lead to {meaning[apart]}."
        return Draft(CONCERNS[apart], reason)

    def _regions(self, lower: float, upper: float) -> Floats:
        """Whether an interval reaches below the range of equivalence, into it, and above it."""
        low, high = self.limits
        return np.array([lower < low, lower < high and upper > low, upper > high])


def grade_shares(network: Network, stated: Mapping[str, str]) -> dict[tuple[str, str, str], Floats]:
    """By role and pair, the shares of studies with each of the `GRADES`, and last with none."""
    if network.contributions is None:
        return {}
    rows, shares = network.contributions.levels, dict[tuple[str, str, str], Floats]()
    grades = {level: grade_of(level, stated) for level in rows["level"].dropna().unique()}
    columns = (rows[name].tolist() for name in ("role", *PAIR, "level", "share"))
    for role, first, second, level, share in zip(*columns, strict=True):
        grade = grades.get(level)
        shares.setdefault((role, first, second), np.zeros(4))[-1 if grade is None else grade] += (
            share
        )
    return shares


def _pair(row: Row) -> tuple[str, str]:
    return row["treatment1"], row["treatment2"]


def _summary(shares: Floats, rule: str) -> int:
    """A position in `GRADES`. A tie goes to the worse."""
    if rule == "average":
        return int(shares @ np.arange(len(GRADES)) + 0.5 + ROUNDING)
    least = ROUNDING if rule == "highest" else shares.max() - ROUNDING
    return int(np.flatnonzero(shares > least)[-1])


def _reporting(network: Network) -> Draft:
    reason = "Only the authors can judge this."
    if network.small_studies:
        p = p_equals(network.small_studies.test["p_value"].iloc[0])
        reason += f" The test for small-study effects gives {p}."
    return Draft(NOT_ASSESSED, reason)


def _by_design(network: Network) -> Draft:
    if len(network.trials.treatments) == 2:
        return Draft("none", "With two treatments, no evidence is indirect.")
    if network.consistency is None:
        return Draft(NOT_ASSESSED, "This fit cannot be checked for incoherence.")
    if (test := network.consistency.design_test) is None:
        return Draft("major", "The network has no loop of studies in which to check coherence.")
    concern = CONCERNS[int(test["p_value"] <= DOUBTFUL) + int(test["p_value"] <= SIGNIFICANT)]
    return Draft(
        concern,
        "The evidence is all direct or all indirect. For the whole network, the design-by-"
        f"treatment test gives {p_equals(test['p_value'])}.",
    )
