"""Reported effects and their uncertainty, put on the analysis scale."""

import re

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from nmaplug.core.measures import Z95, Measure
from nmaplug.data.derived import FROM_P
from nmaplug.readers.cells import each, is_missing, last_digit
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import Layout
from nmaplug.readers.names import OF_EITHER_SCALE, measure_in, name_key, split_number
from nmaplug.readers.roles import Roles
from nmaplug.spec.words import how

LEVEL_IN_NAME = re.compile(r"(?<!\d)(8[05]|9[059]|97\.5)(?!\d)")
LARGEST_LOG_RATIO = 30
LOPSIDED = 0.3
"""How far from the middle of its interval an estimate may lie, as a share of the half-width."""


def with_estimates(
    rows: pd.DataFrame, layout: Layout, measure: Measure, roles: Roles
) -> pd.DataFrame:
    """Add `effect` and `se`, and `slack`: the most by which rounding can have moved the effect."""
    findings = roles.findings
    estimate, error = layout.outcome[:2]
    if measure.is_ratio:
        _require_known_scale(rows, layout, measure, roles)
        if estimate == "effect" and "ratio" in roles and "effect" not in roles.chosen:
            _refuse_other_scale(rows, roles)
    given = rows.reindex(columns=list(dict.fromkeys([estimate, "lower", "upper", error])))
    if estimate == "ratio":
        as_effect = how(columns={"effect": findings.column("ratio")})
        remedy = f"If these are logarithms, say so with {as_effect}."
        for role in (estimate, "lower", "upper"):
            given[role] = np.log(_positive(rows, role, "a ratio", remedy, findings))
    effect, lower, upper = given[estimate], given["lower"], given["upper"]
    _check_sizes(rows.assign(effect=effect), estimate, measure, findings)

    se = (upper - lower) / (2 * _quantiles(rows, findings))
    needs_limits = pd.Series(True, rows.index)
    if error not in ("lower", "p_value"):
        remedy = "Correct it or, if it is not known, leave the cell empty."
        stated = _positive(rows, error, "a standard error or variance", remedy, findings)
        needs_limits = stated.isna()
        se = (stated**0.5 if error == "variance" else stated).fillna(se)
    if "p_value" in rows:
        se = se.fillna(_from_p(effect, rows))
    se *= rows.get("design_effect", 1.0) ** 0.5
    _check_limits(rows[needs_limits], given[needs_limits], estimate, findings)

    slack = _last_digits(rows[effect.notna()], findings).groupby(rows["study"]).transform("min") / 2
    if estimate == "ratio":
        slack /= rows["ratio"]
    return rows.assign(effect=effect, se=se, slack=slack.reindex(rows.index))


def _from_p(effect: "pd.Series[float]", rows: pd.DataFrame) -> "pd.Series[float]":
    """By t where the degrees of freedom of a difference in means are known, and else by z."""
    tail = rows["p_value"].where(rows["derivation"] == FROM_P) / 2
    by_t = pd.Series(stdtrit(rows.reindex(columns=["df"])["df"], tail), rows.index)
    quantile = -by_t.fillna(pd.Series(ndtri(tail), rows.index)).to_numpy(np.float64)
    return (effect.abs() / quantile).where(effect != 0)


def _refuse_other_scale(rows: pd.DataFrame, roles: Roles) -> None:
    """A row with only the ratio, where others have its logarithm, is not one without a result."""
    name, findings = roles.candidates["ratio"][0], roles.findings
    has_ratio = ~np.array(each(is_missing, findings.table.columns[name][rows["row"]]), dtype=bool)
    findings.refuse(
        rows[rows["effect"].isna() & has_ratio],
        "effect",
        f'The logarithm is missing, though "{name}" is given',
        "Give every effect on one scale, or set that column aside with "
        f"{how(columns={'ratio': ''})}.",
    )


def _quantiles(rows: pd.DataFrame, findings: Findings) -> "pd.Series[float]":
    """The normal quantile of each row's limits. Their level is in a column, or in their name."""
    named = LEVEL_IN_NAME.search(findings.columns.get("lower", ""))
    given = rows.reindex(columns=["level"])["level"].fillna(float(named[1]) if named else 95)
    level = given.where(given < 1, given / 100)
    is_sound = level.between(0.5, 1, "left")
    fault = "{level:g} cannot be a confidence level".format_map
    findings.refuse(rows[~is_sound], "level", fault, "Write it as 95 or as 0.95.")
    text = "The errors allow for limits at another level than 95%"
    findings.note_all("read", text, findings.located(rows[is_sound & (level != 0.95)]))
    return pd.Series(ndtri((1 + level.where(is_sound)) / 2)).mask(level == 0.95, Z95)


def _last_digits(rows: pd.DataFrame, findings: Findings) -> "pd.Series[float]":
    columns = {arm: findings.column("estimate", arm) for arm in rows["arm"].unique()}
    cells = (
        findings.table.columns[str(columns[arm])][row]
        for arm, row in zip(rows["arm"], rows["row"], strict=True)
    )
    return pd.Series(each(last_digit, cells), rows.index, dtype="float64")


def _positive(
    rows: pd.DataFrame, role: str, what: str, remedy: str, findings: Findings
) -> "pd.Series[float]":
    values = rows.reindex(columns=[role])[role]
    findings.refuse(rows[values <= 0], role, lambda row: f"{row[role]:g} cannot be {what}", remedy)
    return values.where(values > 0)


def _require_known_scale(
    rows: pd.DataFrame, layout: Layout, measure: Measure, roles: Roles
) -> None:
    """Ask unless the names, the user or a negative value tell a ratio from its logarithm."""
    findings = roles.findings
    if layout.outcome == ("ratio", "se"):
        se = findings.columns["se"]
        raise findings.error(
            f'The column "{se}" may hold the standard error of the ratio, or of its logarithm. '
            f"If of the logarithm, say so with {how(columns={'effect_se': se})}. Otherwise give "
            "the confidence limits."
        )
    name = findings.column("effect", layout.arms[-1])
    has_negative = (rows.reindex(columns=["effect", "lower"]) < 0).any(axis=None)
    if name is None or name in roles.chosen.values() or measure_in(name) or has_negative:
        return
    if split_number(name_key(name))[0] in OF_EITHER_SCALE:
        raise findings.error(
            f'The column "{name}" may hold the {measure.name} or its logarithm. For the ratio, use '
            f"{how(columns={'ratio': name})}; for the logarithm, {how(columns={'effect': name})}."
        )
    findings.note(
        "caution",
        f'"{name}" is read as the logarithm of the {measure.name}, though no value is negative. '
        f"If it holds the ratio itself, use {how(columns={'ratio': name})}.",
    )


def _check_sizes(rows: pd.DataFrame, role: str, measure: Measure, findings: Findings) -> None:
    size = rows["effect"].abs()
    if measure.is_ratio:
        fault = f"The {measure.name} is beyond belief"
        findings.refuse(rows[size > LARGEST_LOG_RATIO], role, fault, "Check the measure.")
    if measure.code == "RD":
        fault = "A risk difference lies between −1 and 1"
        findings.refuse(rows[size > 1], role, fault, "Write a percentage as a proportion.")


def _check_limits(rows: pd.DataFrame, given: pd.DataFrame, role: str, findings: Findings) -> None:
    effect, lower, upper = given[role], given["lower"], given["upper"]
    wrong = (lower >= upper) | (effect < lower) | (effect > upper)
    findings.refuse(
        rows[wrong],
        "lower",
        lambda row: f"{row[role]:g} is not inside the limits {row['lower']:g} to {row['upper']:g}",
        "Check that the three are in order, and on one scale.",
    )
    findings.note_all(
        "caution",
        "The estimate is far from the middle of its limits, which are read as Wald limits",
        findings.located(
            rows[~wrong & ((2 * effect - lower - upper).abs() > LOPSIDED * (upper - lower))]
        ),
    )
