"""The treatment-choice criterion: when an effect counts as a preference (section 2.2)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import InputError
from nmaplug.core.measures import Z95, Measure
from nmaplug.core.result import Note
from nmaplug.nma.network import require_direction
from nmaplug.ranking.outcomes import Outcomes
from nmaplug.spec.base import checked, options_of
from nmaplug.spec.options import RankSettings
from nmaplug.spec.words import how, which

OwnRule: TypeAlias = Callable[[float, float, float], int]

DEFAULT_RULES = {"study": "strict", "network": "relaxed"}
ROUNDING = 1e-10
"""An effect this close to a limit, relatively, is on it: 0.4 - 0.3 does not exceed 0.1."""


@dataclass(frozen=True, kw_only=True)
class Criterion:
    """When one treatment is preferred to another.

    Attributes:
        better: Whether "higher" or "lower" values of the outcome are better.
        mcid: The minimal clinically important difference, on the natural scale: 1.2 for a ratio.
        roe: In place of `mcid`, a range of equivalence `(low, high)` for the first of a pair
            against the second, in the stated order of treatments.
        rule: "strict" or "relaxed"; by default strict for study results and relaxed for network
            estimates. Or a function of `(effect, lower, upper)` on the analysis scale (log for
            ratios), which returns 1 if the effect is importantly high, -1 if low, else 0.
    """

    better: str | None = None
    mcid: float | None = None
    roe: tuple[float, float] | None = None
    rule: str | OwnRule | None = None

    def __post_init__(self) -> None:
        given = {name: value for name, value in vars(self).items() if not callable(value)}
        for name, value in checked(given, options_of(RankSettings)).items():
            object.__setattr__(self, name, value)
        require_direction(self.better)
        if self.mcid is not None and self.roe is not None:
            raise InputError("Give an MCID or a range of equivalence, not both.")
        if self.mcid is None and self.roe is None and not callable(self.rule):
            raise InputError(
                f"Give the minimal clinically important difference, as in {how(mcid=1.2)}, or a "
                "range of equivalence. It decides what counts as a preference. For effects and "
                f"P-scores alone, use {which('network', 'fit_network', 'neither')}."
            )

    @classmethod
    def of(cls, settings: RankSettings) -> "Criterion":
        return cls(better=settings.better, mcid=settings.mcid, roe=settings.roe, rule=settings.rule)

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1

    def limits(self, measure: Measure) -> tuple[float, float] | None:
        """The range of equivalence on the analysis scale, checked against the measure."""
        if self.mcid is not None:
            _check_mcid(self.mcid, measure)
            reach = abs(float(measure.to_analysis(self.mcid)))
            return -reach, reach
        if self.roe is None:
            return None
        low, high = self.roe
        _check_range(low, high, measure)
        return float(measure.to_analysis(low)), float(measure.to_analysis(high))

    def for_evidence(self, evidence: str, measure: Measure) -> "Rule":
        if callable(self.rule):
            return FunctionRule(self.rule, self.sign)
        limits = self.limits(measure)
        assert limits is not None
        return RangeRule(*limits, self.rule or DEFAULT_RULES[evidence], self.sign)

    def notes(self, measure: Measure) -> list[Note]:
        if self.mcid is None or self.mcid >= measure.null:
            return []
        mirrored = 1 / self.mcid if measure.is_ratio else -self.mcid
        text = f"The MCID {self.mcid:g} is read as the range {self.mcid:g} to {mirrored:.4g}."
        return [Note("read", text)]


class RangeRule(NamedTuple):
    """Equations 1 to 3, for a range of equivalence from `low` to `high`.

    An interval reaches `quantile` standard errors to each side.
    """

    low: float
    high: float
    name: str
    sign: int
    quantile: float | Floats = Z95

    def thresholds(self, se: Floats) -> tuple[Floats, Floats]:
        """An effect is a preference below the first or above the second.

        It must lie outside the range, and its interval must exclude the null (strict) or the far
        limit of the range (relaxed).
        """
        floor, ceiling = (self.low, self.high) if self.name == "relaxed" else (0.0, 0.0)
        reach = self.quantile * se
        return np.minimum(self.low, ceiling - reach), np.maximum(self.high, floor + reach)

    def outcomes(self, effect: Floats, se: Floats) -> Outcomes:
        below, above = self.thresholds(se)
        shrunk = effect * (1 - ROUNDING)
        return ((shrunk > above).astype(np.int8) - (shrunk < below)) * np.int8(self.sign)


class FunctionRule(NamedTuple):
    """A user's own criterion."""

    function: OwnRule
    sign: int
    name: str = "custom"
    quantile: float | Floats = Z95

    def outcomes(self, effect: Floats, se: Floats) -> Outcomes:
        judge = np.frompyfunc(self.function, 3, 1)
        verdicts = np.asarray(
            judge(effect, effect - self.quantile * se, effect + self.quantile * se)
        )
        for verdict in verdicts.flat:
            if isinstance(verdict, bool | np.bool_) or verdict not in (-1, 0, 1):
                raise InputError(
                    f"The rule returned {verdict!r}. It must return 1 (high), -1 (low) or 0 (tie)."
                )
        return np.asarray(verdicts, np.int8) * np.int8(self.sign)


Rule: TypeAlias = RangeRule | FunctionRule


def _check_mcid(mcid: float, measure: Measure) -> None:
    if measure.is_ratio and mcid <= 0.5:
        meant = f" If a ratio of {mcid:g} is meant, give {1 / mcid:.4g}." if mcid > 0 else ""
        raise InputError(
            f"An MCID of {mcid:g} looks like a logarithm or a difference. Give it as the "
            f"{measure.name} itself, such as 1.2.{meant}"
        )
    _check_percentage(abs(mcid), measure)


def _check_range(low: float, high: float, measure: Measure) -> None:
    if not low <= measure.null <= high or (measure.is_ratio and low <= 0):
        scale = "as positive ratios, not logarithms, " if measure.is_ratio else ""
        raise InputError(
            f"The range of equivalence, {low:g} to {high:g}, must include no difference "
            f"({measure.null:g} for the {measure.name}). Give its limits {scale}lower first."
        )
    _check_percentage(max(-low, high), measure)


def _check_percentage(reach: float, measure: Measure) -> None:
    if measure.code == "RD" and reach >= 1:
        raise InputError(
            f"No risk difference can exceed {reach:g}. "
            f"For {reach:g} percentage points, give {reach / 100:g}."
        )
