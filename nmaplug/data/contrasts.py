"""Checking reported contrasts, and completing the multi-arm studies among them."""

from itertools import combinations, product

import numpy as np
import pandas as pd

from nmaplug.core.errors import InputError, Problem
from nmaplug.core.measures import Measure
from nmaplug.core.trials import PAIR, alphabetical
from nmaplug.data import multiarm
from nmaplug.data.arms import (
    Studies,
    distinct_arms,
    from_arms,
    pair_effects,
    pooled,
    refuse_repeated_treatments,
    require_few_pairs,
)
from nmaplug.data.baselines import (
    against_baselines,
    arms_of,
    completed,
    lacking_pairs,
    told_apart,
)
from nmaplug.data.estimates import with_estimates
from nmaplug.data.plausibility import check_ranges
from nmaplug.data.treatments import ARM, Treatments, oriented, positions
from nmaplug.nma.methods import are_rare
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import ARM_DATA, ARM_ROLES, Layout, MeasureError
from nmaplug.readers.roles import Roles
from nmaplug.spec.words import how


def from_contrasts(
    arms: pd.DataFrame,
    layout: Layout,
    measure: Measure,
    treatments: Treatments,
    roles: Roles,
    as_given: bool,
    tolerance: float,
) -> Studies:
    """Use each study's reported effects or, if one is missing, its arms' own results."""
    findings = roles.findings
    outcome = next(
        (o for o, codes in ARM_DATA.items() if measure.code in codes and set(o) <= set(arms)), ()
    )
    is_bare = pd.Series(False, arms.index)
    if outcome and layout.arms in (("",), ("1", "2")) and not as_given:
        errors = arms.reindex(columns=[layout.outcome[1], "lower"]).drop(
            columns="p_value", errors="ignore"
        )
        lacks = arms[layout.outcome[0]].isna() | errors.isna().all(axis=1)
        gaps = lacks.groupby(arms["study"]).transform("sum")
        is_whole = arms[list(outcome)].notna().all(axis=1).groupby(arms["study"]).transform("all")
        is_bare = (gaps > (layout.kind == "baseline")) & is_whole
    parts = []
    if not is_bare.all():
        reported = arms[~is_bare]
        parts = [_from_effects(reported, layout, measure, treatments, roles, as_given, tolerance)]
    if not is_bare.any():
        return parts[0]
    if parts and not parts[0].as_reported:  # Those effects were only the arms' too.
        parts, is_bare = [], is_bare | True
    text = "As an effect is missing, effects were computed from the arms in"
    findings.note_all("corrected", text, arms["study"][is_bare])
    bare = _results_of(arms[is_bare], layout)
    bare = bare if layout.arms == ("",) else distinct_arms(bare, list(outcome), findings)
    parts.append(from_arms(bare, outcome, measure.code, treatments, findings))
    if len(parts) == 1:
        return parts[0]
    contrasts = pd.concat([part.contrasts for part in parts], ignore_index=True)
    every = pd.concat([part.arms for part in parts], ignore_index=True)
    return Studies(oriented(contrasts, treatments.order), every, False, as_reported=True)


def _results_of(arms: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    roles = [r for r in (*ARM_ROLES, "design_effect") if r in arms and r not in layout.outcome]
    return arms[["row", "arm", *ARM, *roles]]


def _from_effects(
    arms: pd.DataFrame,
    layout: Layout,
    measure: Measure,
    treatments: Treatments,
    roles: Roles,
    as_given: bool,
    tolerance: float,
) -> Studies:
    """Check the effects that the rows of `arms` carry, and give every study all its pairs."""
    findings, results = roles.findings, _results_of(arms, layout)
    if not as_given:
        check_ranges(results, measure.code, findings)
    if layout.kind == "pairs":
        pairs = arms[arms["arm"] == "1"].rename(columns={"treatment": "treatment1"})
        pairs = pairs.assign(treatment2=arms.loc[arms["arm"] == "2", "treatment"].array)
        if "n" in arms and measure.code in ("MD", "SMD"):
            pairs = pairs.assign(df=pairs["n"] + arms.loc[arms["arm"] == "2", "n"].to_numpy() - 2)
        pairs = with_estimates(pairs, layout, measure, roles)
    else:
        refuse_repeated_treatments(arms, treatments, findings)
        arms, treatments = told_apart(arms, treatments)
        results = results.assign(treatment=arms["treatment"])
        pairs = against_baselines(with_estimates(arms, layout, measure, roles), findings)

    missing = pairs[["effect", "se"]].isna().any(axis=1)
    is_checked = layout.kind == "pairs" and not as_given
    outcome = _source_of_effects(pairs, results, measure, roles) if is_checked else None
    is_rare = outcome is not None and are_rare(results, measure.code)
    if outcome and (is_rare or treatments.poolable or not lacking_pairs(pairs[~missing]).empty):
        reason = "As events are rare" if is_rare else "To complete or merge arms"
        findings.note("corrected", f"{reason}, effects were computed from the arms.")
        arms = distinct_arms(results, list(outcome), findings)
        return from_arms(arms, outcome, measure.code, treatments, findings)
    text = "Comparisons excluded, as the effect or its uncertainty is missing"
    findings.note_all("excluded", text, findings.located(findings.sound(pairs[missing])))

    names = alphabetical(treatments.merged)
    pairs = oriented(pairs[~missing], names)
    _refuse_repeated_pairs(pairs, findings)
    _refuse_other_sizes(pairs, results, findings)
    pairs, results = findings.sound(pairs), _one_row_an_arm(findings.sound(results))
    require_few_pairs(arms_of(pairs), findings)
    pairs = oriented(completed(pairs, results, findings), names)
    remedy = "Check them, or give the arms' own results. No error is adjusted to fit."
    multiarm.refuse_impossible_errors(pairs, remedy, findings)
    pairs = findings.sound(multiarm.made_additive(pairs, tolerance, findings))
    results = results.merge(arms_of(pairs)[ARM])
    pairs = oriented(_merged(pairs, treatments, findings), treatments.order)
    results = pooled(results, treatments, findings).merge(arms_of(pairs)[ARM])
    return Studies(pairs, results, from_arms=False, as_reported=True)


def _source_of_effects(
    pairs: pd.DataFrame, results: pd.DataFrame, measure: Measure, roles: Roles
) -> tuple[str, ...] | None:
    """The arms' columns, if all effects were computed from them as this measure.

    Refuse effects that were plainly computed as another measure, or the other way round.
    """
    pair = np.arange(len(results), dtype=np.int64) // 2
    # An empty cell in a third arm brings a correction that the pair itself does not show.
    counts = results.reindex(columns=["events", "n"])
    corrected = results.loc[(counts["events"] == 0) | (counts["events"] == counts["n"]), "study"]
    known, is_plain = pairs["effect"].notna(), ~pairs["study"].isin(corrected)
    judged = known & is_plain if (known & is_plain).any() else known

    def agreement(code: str, sign: int) -> "pd.Series[bool]":
        with np.errstate(all="ignore"):
            effect, _ = pair_effects(pair, results.assign(se=np.nan), code)
        gap = pairs["effect"] - sign * effect
        return (gap.abs() <= pairs["slack"] + 1e-6 * pairs["se"].fillna(0))[judged]

    outcomes = {c: o for o, codes in ARM_DATA.items() if set(o) <= set(results) for c in codes}
    if measure.code in outcomes and (agrees := agreement(measure.code, 1)).mean() > 0.5:
        return outcomes[measure.code] if (agrees | ~is_plain[judged]).all() else None
    name = roles.findings.columns.get("effect")
    if name and "effect" not in roles.chosen and known.sum() > 1:
        for code, sign in product(outcomes, (1, -1)):
            if agreement(code, sign).mean() > 0.9:
                raise _other_effect(name, code if sign > 0 else None, measure, roles)
    return None


def _other_effect(name: str, code: str | None, measure: Measure, roles: Roles) -> InputError:
    holds = f"the {code}, not the {measure.code}" if code else "treatment2 against treatment1"
    problem = Problem(
        f'By the arms\' own results, "{name}" holds {holds}. To compute the effects from the arms, '
        f"set the column aside with {how(columns={'effect': ''})}. To use it as it is, name it "
        f"with {how(columns={'effect': name})}.",
        roles.table.place,
    )
    return MeasureError(problem).allowing(code) if code else InputError(problem)


def _refuse_repeated_pairs(pairs: pd.DataFrame, findings: Findings) -> None:
    findings.refuse(
        pairs[(pairs["treatment1"] == pairs["treatment2"]) & (pairs["treatment1"] != "")],
        "treatment2",
        "A treatment is compared with itself",
        f"Give the arms different names. They can then be merged with {how(merge={'OLD': 'NEW'})}.",
    )
    findings.refuse(
        pairs[pairs.duplicated(["study", *PAIR])],
        "study",
        "The study has this comparison twice",
        "Remove the repeat, or give different arms or studies different names.",
    )


def _refuse_other_sizes(pairs: pd.DataFrame, results: pd.DataFrame, findings: Findings) -> None:
    """Pairs that are missing cannot be derived from a baseline arm of two sizes."""
    stated = pairs.reindex(columns=["baseline_se", "baseline_variance"]).notna().any(axis=1)
    if "n" in results:
        own = results[results["study"].isin(lacking_pairs(pairs[~stated])["study"])]
        own = own.assign(first=own.groupby(ARM)["n"].transform("first"))
        findings.refuse(
            own[(own["n"] - own["first"]).abs() > 0],
            "n",
            "The sizes of a shared arm disagree: {n:g} here, but {first:g} earlier".format_map,
            "Correct them, or give different studies different names.",
        )


def _one_row_an_arm(results: pd.DataFrame) -> pd.DataFrame:
    """Arms' results, which are missing where a study's rows disagree on them."""
    roles = [role for role in ARM_ROLES if role in results]
    by_arm = results.groupby(ARM)[roles]
    lowest, highest = by_arm.transform("min"), by_arm.transform("max")
    agreed = {role: lowest[role].where(lowest[role] == highest[role]) for role in roles}
    return results.assign(**agreed).drop_duplicates(ARM)


def _merged(pairs: pd.DataFrame, treatments: Treatments, findings: Findings) -> pd.DataFrame:
    """Rename the treatments, and pool by their precision the arms that then share one."""
    pairs = pairs.assign(**{side: pairs[side].map(treatments.merged) for side in PAIR})
    affected = pairs["study"].isin(pairs.loc[pairs["treatment1"] == pairs["treatment2"], "study"])
    records, single = [], []
    for study, rows in pairs[affected].groupby("study"):
        others = int(np.sqrt(2 * len(rows)))  # the first arm's pairs come first
        arms = pd.Series([rows["treatment1"].iloc[0], *rows["treatment2"].iloc[:others]])
        names = tuple(dict.fromkeys(arms))
        if len(names) == 1:
            single.append(str(study))
            continue
        effect, se = (rows[column].to_numpy(np.float64) for column in ("effect", "se"))
        merged = multiarm.merged_arms(effect, se**2, positions(arms, names))
        records += [
            (rows["row"].iloc[0], study, *pair, value, np.sqrt(variance))
            for pair, value, variance in zip(combinations(names, 2), *merged, strict=True)
        ]
    findings.note_all("excluded", "Studies excluded, as they have a single arm to use", single)
    columns = ["row", "study", *PAIR, "effect", "se"]
    kept = pairs.loc[~affected, columns]
    return pd.concat([kept, pd.DataFrame(records, columns=columns)]) if records else kept
