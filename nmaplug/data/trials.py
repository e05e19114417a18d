"""From the typed arms of a table to one checked, connected network of trials."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from nmaplug.core.trials import PAIR, Trials, alphabetical
from nmaplug.data.arms import Studies, distinct_arms, from_arms
from nmaplug.data.clusters import with_design_effects
from nmaplug.data.contrasts import from_contrasts
from nmaplug.data.covariates import columns_named, study_covariates
from nmaplug.data.derived import (
    note_derived,
    require_follow_up_known,
    with_derived,
    with_sds_from_p,
)
from nmaplug.data.groups import with_cohorts, with_namesakes_settled
from nmaplug.data.overlooked import (
    require_adjustments_known,
    require_one_measure,
    require_one_scale,
)
from nmaplug.data.selection import selected, source_of
from nmaplug.data.strata import require_one_outcome
from nmaplug.data.treatments import (
    ARM,
    Treatments,
    choose_treatments,
    connected_parts,
    disconnection,
    in_order,
)
from nmaplug.readers.findings import Findings
from nmaplug.readers.layouts import ARM_ROLES
from nmaplug.readers.trials import TrialRows
from nmaplug.spec.options import TrialReading

WIDEST_SPREAD = 1e5
"""The most by which standard errors may differ. Beyond it, the network's weights lose digits."""


def trials_of(
    rows: TrialRows,
    reading: TrialReading,
    outcomes: Collection[str] = (),
    *,
    as_given: bool = False,
) -> Trials:
    """Select, merge, derive and connect.

    The columns of other outcomes are not covariates: those that the table is seen to hold, and any
    more in `outcomes`. With `as_given`, reported effects are never compared with the arms' results,
    nor computed afresh from them.
    """
    every, layout, measure, _, mark, seen = rows
    every = with_derived(every, layout)
    given, roles = selected(every, rows.roles, reading, mark, whole_rows=layout.kind == "pairs")
    findings = roles.findings
    gone = set(every["treatment"].unique()) - set(given["treatment"].unique()) - {""}
    text = "These treatments were only in rows that are excluded"
    findings.note_all("excluded", text, alphabetical(gone))
    results = {*outcomes, *(name for outcome in seen for name in outcome.columns)}
    results -= (characteristics := columns_named(reading.characteristics, findings))
    if not as_given:
        given = with_cohorts(given, findings)
        require_one_outcome(given, layout.outcome[0], characteristics, reading.where, findings)
        if layout.kind != "arms":
            require_one_measure(given, layout, measure, characteristics, findings)
        elif measure.code == "MD":
            require_one_scale(given, characteristics, findings)
        require_adjustments_known(given, characteristics, roles)
    if layout.arms == ("",):
        given = with_namesakes_settled(given, reading.namesakes, findings)
    if layout.kind == "arms":
        require_follow_up_known(given, roles)
        given = with_sds_from_p(given)
    note_derived(given, findings)
    given = with_design_effects(given, layout.kind != "arms", roles)

    treatments = choose_treatments(given["treatment"], every["treatment"], reading, findings)
    if layout.kind == "arms":
        if layout.arms != ("",):
            given = distinct_arms(given, list(layout.outcome), findings)
        studies = from_arms(given, layout.outcome, measure.code, treatments, findings)
    else:
        studies = from_contrasts(
            given, layout, measure, treatments, roles, as_given, reading.tolerance
        )
    names, studies = _one_network(studies, given, treatments, findings)

    contrasts, arms = studies.contrasts, in_order(studies.arms, ["treatment"], names)
    weighted = _weighted(given[given["study"].isin(arms["study"])], layout.kind == "pairs")
    order = list(contrasts["study"].unique())
    covariates = study_covariates(weighted, every, order, roles, mark, results)
    graded = {
        role: name for role, name in findings.columns.items() if name in covariates.columns[1:]
    }
    return Trials(
        measure=measure,
        treatments=names,
        contrasts=_tidy(contrasts, ["study", *PAIR], ["effect", "se"]),
        arms=_tidy(arms, ARM, [r for r in ARM_ROLES if r in arms]),
        covariates=covariates,
        from_arms=studies.from_arms,
        as_reported=studies.as_reported,
        risk_of_bias=graded.get("risk_of_bias"),
        indirectness=graded.get("indirectness"),
        source=source_of(roles.table, reading.replace(measure=None)),
        notes=tuple(findings.notes),
    )


def _one_network(
    studies: Studies,
    given: pd.DataFrame,
    treatments: Treatments,
    findings: Findings,
) -> tuple[tuple[str, ...], Studies]:
    """The treatments and studies of one connected network. Any problem so far is raised here."""
    links = studies.arms
    if findings.faulty:  # A study with a problem will link its treatments once it is mended.
        faulty = given[given["study"].isin(findings.faulty) & (given["treatment"] != "")]
        faulty = faulty.assign(treatment=faulty["treatment"].map(treatments.merged))
        links = pd.concat([links[ARM], faulty[ARM]], ignore_index=True)
    if links.empty:
        findings.stop_on_problems()
        raise findings.nothing_to_pool("No study with two arms to compare is left.")
    parts = connected_parts(links, treatments, findings)
    names = tuple(name for part in parts for name in part)
    contrasts = findings.sound(studies.contrasts)
    contrasts = contrasts[contrasts["treatment1"].isin(names)]

    se = contrasts["se"]
    if se.max() > WIDEST_SPREAD * se.min():
        ratio = se / se.median()
        findings.refuse(
            contrasts[(ratio > WIDEST_SPREAD**0.5) | (ratio < WIDEST_SPREAD**-0.5)],
            "error",
            lambda row: (
                f"A standard error of {row['se']:.2g}, where most are near {se.median():.2g}"
            ),
            "Check that all studies use one unit.",
        )
    if len(parts) > 1:
        raise findings.nothing_to_pool(*disconnection(parts, links))
    findings.stop_on_problems()
    arms = studies.arms[studies.arms["treatment"].isin(names)]
    return names, studies._replace(contrasts=contrasts, arms=arms)


def _weighted(arms: pd.DataFrame, recur: bool) -> pd.DataFrame:
    """Weight arms by their size, which is shared out if they `recur` in several rows."""
    size = arms.get("n", 1.0)
    rows = arms.groupby(ARM)["row"].transform("size") if recur else 1
    return arms.assign(weight=size / rows).sort_values([*ARM, "weight"])


def _tidy(rows: pd.DataFrame, labels: list[str], numbers: list[str]) -> pd.DataFrame:
    values = {name: rows[name].to_numpy(np.float64) for name in numbers}
    known = {name: own for name, own in values.items() if not np.isnan(own).all()}
    return pd.DataFrame({name: pd.array(rows[name].to_numpy(), "str") for name in labels} | known)
