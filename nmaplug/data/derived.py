"""What an arm does not report, from what it does (Cochrane Handbook, chapter 6)."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import Layout
from nmaplug.readers.names import SUMMARIES
from nmaplug.readers.roles import Roles
from nmaplug.spec.words import how

FROM_P = "The SD or error was derived from the p-value"


def with_derived(arms: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Fill in what follows from a row alone. `derivation` says what did, for a note."""
    arms = arms.assign(derivation="")
    if layout.kind == "arms":
        arms = arms.reindex(columns=list(dict.fromkeys([*arms, *layout.outcome])))
        if "mean" in layout.outcome and "n" in arms and not set(SUMMARIES).isdisjoint(arms):
            arms = _with_means_and_sds(arms)
        for role in {"percent", "proportion"} & {*arms}:
            text = "The events were derived from their share"
            arms = _filled(arms, "events", np.floor(arms[role] * arms["n"] + 0.5), text)
        if "follow_up" in arms and "n" in arms:
            arms = _with_person_time(arms)
    if "p_value" in arms:
        errors = ["sd", "se"] if layout.kind == "arms" else ["effect_se", "se", "variance", "lower"]
        lacks = arms.reindex(columns=errors).isna().all(axis=1) & arms[layout.outcome[0]].notna()
        is_exact = arms["p_value"].between(0, 1, "neither")
        arms = arms.assign(derivation=arms["derivation"].mask(lacks & is_exact, FROM_P))
    return marked(arms, arms.get("icc", 0) > 0)


def marked(rows: pd.DataFrame, also: "pd.Series[bool] | bool" = False) -> pd.DataFrame:
    """Add `derived`, "yes" or "no", which conditions can test."""
    return rows.assign(derived=np.where((rows["derivation"] != "") | also, "yes", "no"))


def note_derived(rows: pd.DataFrame, findings: Findings) -> None:
    for derivation in sorted({*rows["derivation"].unique()} - {""}):
        text = f'{derivation} (the condition "derived = no" leaves these out)'
        findings.note_all(
            "corrected", text, findings.located(rows[rows["derivation"] == derivation])
        )


def _filled(arms: pd.DataFrame, role: str, values: "pd.Series[float]", text: str) -> pd.DataFrame:
    helps = arms[role].isna() & values.notna()
    derivation = arms["derivation"].mask(helps, text)
    return arms.assign(**{role: arms[role].fillna(values)}, derivation=derivation)


def _with_person_time(arms: pd.DataFrame) -> pd.DataFrame:
    """Only for a study with none, as its unit may not be that of the other column."""
    by_study = arms.groupby("study")
    shared = (
        by_study["follow_up"]
        .transform("first")
        .where(by_study["follow_up"].transform("nunique") == 1)
    )
    time = (arms["follow_up"].fillna(shared) * arms["n"]).where(
        by_study["time"].transform("count") == 0
    )
    return _filled(arms, "time", time, "The time at risk was taken as n × the follow-up")


def _with_means_and_sds(arms: pd.DataFrame) -> pd.DataFrame:
    """From a median, by the formulas of Wan et al. (2014)."""
    given = arms.reindex(columns=["mean", "sd", "se", *SUMMARIES])
    mean, sd, median = given["mean"], given["sd"], given["median"]
    n = arms["n"].where(arms["n"] > 1)

    def limits(low: str, high: str, centre: "pd.Series[float]") -> list["pd.Series[float]"]:
        are_in_order = (given[low] < given[high]) & ~(centre < given[low]) & ~(centre > given[high])
        return [given[name].where(are_in_order) for name in (low, high)]

    lower, upper = limits("lower", "upper", mean)
    first, third = limits("lower_quartile", "upper_quartile", median)
    least, most = limits("minimum", "maximum", median.fillna(mean))
    quartile = ndtri((0.75 * n - 0.125) / (n + 0.25))
    ways = {
        "confidence limits": (mean, (upper - lower) * n**0.5 / (2 * stdtrit(n - 1, 0.975))),
        "quartiles": ((first + median + third) / 3, (third - first) / (2 * quartile)),
        "interquartile range": (median, given["iqr"].where(given["iqr"] > 0) / (2 * quartile)),
        "range": (
            (least + 2 * median + most) / 4,
            (most - least) / (2 * ndtri((n - 0.375) / (n + 0.25))),
        ),
    }
    derivation = arms["derivation"]
    for source, (own_mean, own_sd) in ways.items():
        new_mean, new_sd = mean.fillna(own_mean), sd.fillna(own_sd.where(given["se"].isna()))
        is_whole = new_mean.notna() & (new_sd.notna() | given["se"].notna())
        helps = is_whole & (mean.isna() | (sd.isna() & given["se"].isna()))
        mean, sd = mean.mask(helps, new_mean), sd.mask(helps, new_sd)
        derivation = derivation.mask(helps, f"The mean or SD was derived from the {source}")
    return arms.assign(mean=mean, sd=sd, derivation=derivation)


def with_sds_from_p(arms: pd.DataFrame) -> pd.DataFrame:
    """The SD that two arms share, from the p-value of the difference between their means."""
    wants = arms["derivation"] == FROM_P
    if not wants.any():
        return arms
    given = arms.reindex(columns=["mean", "sd", "se", "n", "p_value"])
    by_study = given.assign(inverse=1 / given["n"].where(given["n"] > 1)).groupby(arms["study"])
    known, total = by_study.transform("count"), by_study.transform("sum")
    is_pair = (
        (known["mean"] == 2) & (known["inverse"] == 2) & (by_study["n"].transform("size") == 2)
    )
    is_pair &= (known["sd"] + known["se"] == 0) & (by_study["p_value"].transform("nunique") == 1)
    t = -stdtrit(total["n"] - 2, by_study["p_value"].transform("first") / 2)
    sd = (2 * given["mean"] - total["mean"]).abs() / t / total["inverse"] ** 0.5
    sd = sd.where(is_pair & arms["study"].isin(arms["study"][wants]) & (sd > 0))
    arms = arms.assign(sd=given["sd"], derivation=arms["derivation"].mask(wants, ""))
    return _filled(arms, "sd", sd, FROM_P)


def require_follow_up_known(arms: pd.DataFrame, roles: Roles) -> None:
    """A follow-up that differs between arms may be their person-time already."""
    findings, arm = roles.findings, arms["arm"].iloc[0]
    name = findings.column("follow_up", arm)
    if name is None or name in roles.chosen.values():
        return
    used = arms[arms["derivation"] != ""]
    role = "follow_up" + arm
    findings.refuse(
        used[used.groupby("study")["follow_up"].transform("nunique") > 1].drop_duplicates("study"),
        "follow_up",
        "The arms differ in this",
        f"If it is each person's follow-up, use {how(columns={role: name})}. If it is the arm's "
        f"total, use {how(columns={'time' + arm: name, 'n': ''})}.",
    )
