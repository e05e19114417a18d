"""From the results of arms to the effects of their pairs."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats, Ints
from nmaplug.data import effects
from nmaplug.data.clusters import effective
from nmaplug.data.multiarm import refuse_impossible_errors, with_impossible_errors
from nmaplug.data.plausibility import check_outcome, check_ranges, check_signs
from nmaplug.data.treatments import ARM, Treatments, in_order, study_codes
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import ARM_ROLES
from nmaplug.readers.limits import require_within
from nmaplug.spec.words import how

IMPLAUSIBLE_SMD = 4


class Studies(NamedTuple):
    """The tables of `Trials`, before a connected part is chosen. Contrasts also have a `row`."""

    contrasts: pd.DataFrame
    arms: pd.DataFrame
    from_arms: bool
    as_reported: bool = False


def from_arms(
    arms: pd.DataFrame,
    outcome: tuple[str, ...],
    measure: str,
    treatments: Treatments,
    findings: Findings,
) -> Studies:
    """Check arms, set aside those that lack a result, and compare the rest."""
    check_ranges(arms, measure, findings)
    if "mean" in outcome:
        arms = _with_sd_and_se(arms, findings)
        outcome = ("mean", "se", "n") if measure == "SMD" else ("mean", "se")
    incomplete = arms[list(outcome)].isna().any(axis=1)
    missing = findings.located(findings.sound(arms[incomplete]))
    findings.note_all("excluded", "Arms excluded, as a result is missing", missing)
    arms = arms[~incomplete]
    refuse_repeated_treatments(arms, treatments, findings)
    check_outcome(arms, measure, findings)
    is_clustered = "design_effect" in arms
    arms = pooled(findings.sound(effective(arms) if is_clustered else arms), treatments, findings)
    if "mean" in outcome:
        fault, remedy = "Arms cannot be pooled without their sizes", "Give n for each."
        findings.refuse(arms[arms["se"].isna()], "n", fault, remedy)
        if measure == "ROM":
            check_signs(arms, findings)
    arms = _with_two_arms(findings.sound(arms), findings)
    arms = in_order(arms, ["treatment"], treatments.order)
    require_few_pairs(arms, findings)

    contrasts = paired(arms, *pair_effects(study_codes(arms), arms, measure))
    as_pairwise = not is_clustered and measure != "HR"
    as_pairwise &= "mean" not in outcome or bool(arms["sd"].notna().all())
    if measure == "RR" and (impossible := with_impossible_errors(contrasts)):
        contrasts = paired(arms, *pair_effects(study_codes(arms), arms, measure, impossible))
        as_pairwise = False
        text = "An arm with nothing but events got the variance 1/n − 1/(n + 0.5), not 0, in"
        findings.note_all("corrected", text, impossible)
    for is_empty in without_ratio(arms, measure).values():
        if is_empty.any():
            contrasts.loc[contrasts["study"].isin(arms.loc[is_empty, "study"]), "effect"] = 0.0
    refuse_impossible_errors(contrasts, "Check the numbers of its arms.", findings)
    if measure == "SMD":
        text = f"An SMD above {IMPLAUSIBLE_SMD} is rare. Check that no SE is given as an SD, in"
        large = contrasts.loc[contrasts["effect"].abs() > IMPLAUSIBLE_SMD, "study"]
        findings.note_all("caution", text, large)
    return Studies(contrasts, arms, as_pairwise)


def pair_effects(
    study: Ints, arms: pd.DataFrame, measure: str, keep_variance: Sequence[str] = ()
) -> tuple[Floats, Floats]:
    """The effect and variance of each pair of arms within a study.

    In the studies of `keep_variance`, an arm with nothing but events keeps a variance of its RR.
    """

    def columns(*roles: str) -> list[Floats]:
        return [arms[role].to_numpy(np.float64) for role in roles]

    match measure:
        case "OR":
            return effects.log_odds_ratios(study, *columns("events", "n"))
        case "RR":
            events, n = columns("events", "n")
            keep = arms["study"].isin(keep_variance).to_numpy()
            return effects.log_risk_ratios(study, events, n, keep)
        case "RD":
            return effects.risk_differences(study, *columns("events", "n"))
        case "IRR":
            return effects.log_rate_ratios(study, *columns("events", "time"))
        case "HR":
            return effects.log_hazard_ratios(study, *columns("events", "n", "time"))
        case "SMD":
            return effects.standardised_differences(study, *columns("mean", "sd", "n"))
        case "ROM":
            return effects.log_ratios_of_means(study, *columns("mean", "se"))
        case _:
            mean, se = columns("mean", "se")
            return effects.differences(study, mean, se**2)


def distinct_arms(arms: pd.DataFrame, outcome: list[str], findings: Findings) -> pd.DataFrame:
    """Each arm once, where a study's rows give its arms pair by pair."""
    if arms["study"].nunique() == arms["row"].nunique():  # One row a study repeats no arm.
        return arms
    identity = ["study", "treatment", *outcome]
    twin = arms.groupby(["row", *identity], dropna=False).cumcount()
    arm = arms.assign(twin=twin).groupby([*identity, "twin"], dropna=False).ngroup()
    is_linked = arm.duplicated(keep=False).groupby(arms["row"]).transform("any")
    has_company = arms.groupby("study")["row"].transform("nunique") > 1
    findings.refuse(
        arms[has_company & ~is_linked].drop_duplicates("row").drop(columns="treatment"),
        "study",
        "No arm of this row recurs, with the same numbers, in the study's other rows",
        "Make the numbers of a shared arm agree. If these are different people, give them another "
        "study's name, or name a column that tells them apart with "
        f"{how(columns={'cohort': 'NAME'})}.",
    )
    contents = pd.Series(arm.to_numpy(), arms["row"]).groupby(level=0).agg(frozenset)
    repeats = arms[arms["row"].isin(contents.index[contents.duplicated()])]
    repeats = repeats.drop_duplicates("row").drop(columns="treatment")
    findings.note_all("corrected", "A repeated row was counted once", findings.located(repeats))
    return arms[~arm.duplicated()]


def refuse_repeated_treatments(
    arms: pd.DataFrame, treatments: Treatments, findings: Findings
) -> None:
    if not (repeats := arms.duplicated(ARM)).any():
        return
    findings.refuse(
        arms[repeats & ~arms["treatment"].isin(["", *treatments.poolable])],
        "treatment",
        "A second arm with the same treatment",
        "If these are different people, as with two doses, merge the arms with "
        f"{how(merge_arms=True)}. Otherwise remove the repeat, or rename a treatment or a study.",
    )


def pooled(arms: pd.DataFrame, treatments: Treatments, findings: Findings) -> pd.DataFrame:
    """Merge treatments, and make one arm of a study's arms that then share a treatment.

    Counts add up, and means and SDs are those of all the people together.
    """
    arms = arms.assign(treatment=arms["treatment"].map(treatments.merged))
    is_part = arms.duplicated(ARM, keep=False)
    if not is_part.any():
        return arms
    roles = [role for role in ARM_ROLES if role in arms]
    parts = arms[is_part].reindex(columns=[*ARM, "row", "arm", *ARM_ROLES])
    parts = parts.sort_values([*ARM, *roles], ignore_index=True)
    group = np.asarray(parts.groupby(ARM).ngroup(), dtype=np.int64)

    def total(values: "pd.Series[float]") -> Floats:
        return effects.study_total(group, np.asarray(values, dtype=np.float64))

    n = total(parts["n"])
    mean = total(parts["n"] * parts["mean"]) / n
    squares = (parts["n"] - 1) * parts["sd"] ** 2 + parts["n"] * (parts["mean"] - mean) ** 2
    sd = np.sqrt(total(squares) / (n - 1))
    whole = parts.assign(events=total(parts["events"]), time=total(parts["time"]))
    whole = whole.assign(n=n, mean=mean, sd=sd, se=sd / np.sqrt(n)).drop_duplicates(ARM)
    text = "Arms with the same treatment were merged"
    findings.note_all("corrected", text, map(_described, whole.to_dict("records")))
    return pd.concat([arms[~is_part], whole.reindex(columns=arms.columns)], ignore_index=True)


def _described(arm: Mapping[Any, Any]) -> str:
    counts = "" if np.isnan(arm["events"] + arm["n"]) else f", {arm['events']:g}/{arm['n']:g}"
    return f"{arm['study']} ({arm['treatment']}{counts})"


def _with_two_arms(arms: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    alone = ~arms["study"].duplicated(keep=False)
    text = "Studies excluded, as they have a single arm to use"
    findings.note_all("excluded", text, sorted(arms.loc[alone, "study"]))
    return arms[~alone]


def require_few_pairs(arms: pd.DataFrame, findings: Findings) -> None:
    sizes = arms["study"].value_counts().to_numpy()
    require_within("arms in one study", int(sizes.max(initial=0)), findings.table.place)
    require_within("comparisons", int((sizes * (sizes - 1) // 2).sum()), findings.table.place)


def _with_sd_and_se(arms: pd.DataFrame, findings: Findings) -> pd.DataFrame:
    """Fill in each from the other. Where an arm has both, its SD counts."""
    given = arms.reindex(columns=["sd", "se", "n"])
    root = given["n"].where(given["n"] > 0) ** 0.5
    if "sd" in arms:
        converted = arms[given["sd"].isna() & given["se"].notna() & root.notna()]
        text = "The SD was computed from the standard error for"
        findings.note_all("corrected", text, findings.located(converted))
    sd = given["sd"].fillna(given["se"] * root)
    return arms.assign(sd=sd.where(root.notna()), se=(sd / root).fillna(given["se"]), n=given["n"])


def without_ratio(arms: pd.DataFrame, measure: str) -> dict[str, "pd.Series[bool]"]:
    """For each way in which a study can have no ratio, the arms of such studies."""
    cells = {}
    if measure in ("OR", "RR"):
        cells["no event in any arm"] = arms["events"] == 0
    if measure == "OR":
        cells["nothing but events in every arm"] = arms["events"] == arms["n"]
    return {
        why: empty.groupby(arms["study"]).transform("all") if empty.any() else empty
        for why, empty in cells.items()
    }


def paired(arms: pd.DataFrame, effect: Floats, variance: Floats) -> pd.DataFrame:
    """Label the results for `effects.arm_pairs` of arms that are grouped by study."""
    first, second = effects.arm_pairs(study_codes(arms))
    row, study, treatment = (arms[name].array for name in ("row", *ARM))
    labels = {"row": row[first], "study": study[first]}
    labels |= {"treatment1": treatment[first], "treatment2": treatment[second]}
    return pd.DataFrame(labels).assign(effect=effect, se=np.sqrt(variance))
