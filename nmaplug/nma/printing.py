"""The parts of a network as plain text, for a terminal or a notebook."""

from collections.abc import Sequence

import pandas as pd

from nmaplug.core.errors import listing
from nmaplug.core.numbers import MISSING, brief, number, p_equals, span
from nmaplug.core.scale import Scale
from nmaplug.core.text import AS_TYPED, aligned, in_blocks, paragraphs
from nmaplug.nma.fit import OF_NETMETABIN, NetworkFit, turned
from nmaplug.nma.regression import Regression
from nmaplug.nma.small_studies import SmallStudies
from nmaplug.nma.t_intervals import TIntervals

PROFILES_ACROSS = 3
NO_CHECKS = "Inconsistency and small-study effects are not assessed: that needs a refit."


def engine_line(fit: NetworkFit) -> str:
    if method := OF_NETMETABIN.get(fit.method):
        return f"Network fitted by netmetabin, version {fit.engine_version}, with {method}."
    method = ", with the method for rare events" * (fit.method == "penalised")
    return f"Network fitted by the {fit.engine} engine, version {fit.engine_version}{method}."


def prediction_level(fit: NetworkFit) -> str:
    return f"{100 * fit.predict_level:.4g}%"


def small_studies_line(check: SmallStudies, reference: str) -> str:
    (test,) = check.test.to_dict("records")
    p = p_equals(test["p_value"]).translate(AS_TYPED)
    return f"Small-study effects: {p}, in the {test['studies']} studies with {reference}."


def effect_columns(
    fit: NetworkFit,
    scale: Scale,
    reference: str,
    better: str | None,
    inverse_variance: NetworkFit | None,
    with_t: TIntervals | None,
) -> dict[str, list[str]]:
    """Each treatment against the reference, most favourable first, beside any other estimates."""
    rows = fit.against(reference, better)
    names = list(rows["treatment1"])
    columns = {"Treatment": names, scale.heading: scale.intervals(rows)}
    if with_t:
        other = with_t.estimates
        other = turned(other, other["treatment1"].to_numpy() == reference)
        other = other[other["treatment2"] == reference].set_index("treatment1").loc[names]
        columns["With t"] = list(map(scale.limits, other["lower"], other["upper"]))
    if rows["predict_lower"].notna().any():
        columns[f"{prediction_level(fit)} prediction"] = list(
            map(scale.limits, rows["predict_lower"], rows["predict_upper"])
        )
    if inverse_variance:
        other = inverse_variance.against(reference, better).set_index("treatment1").reindex(names)
        columns["Inverse variance"] = scale.intervals(other)
    return columns


def rank_columns(
    limits: pd.DataFrame, pscores: "pd.Series[float]", level: str
) -> dict[str, list[str]]:
    return {
        f"{level} ranks": [span(str(row.lower), str(row.upper)) for row in limits.itertuples()],
        "P-score": list(map(number, pscores[limits.index])),
    }


def unbeaten_line(unbeaten: Sequence[str], size: int) -> str:
    if len(unbeaten) == 1:
        return f"{unbeaten[0]} is significantly better than every other treatment."
    if len(unbeaten) == size:
        return "No treatment is significantly better than any other."
    names = listing(unbeaten, "or", most=8)
    return f"No treatment stands out. Nothing is significantly better than {names}."


def t_line(with_t: TIntervals, df: int) -> str:
    rows = with_t.estimates[with_t.estimates["conclusion_changes"]]
    pairs = listing(rows["treatment1"] + " v " + rows["treatment2"], most=6)
    change = (
        f"these differences are no longer significant: {pairs}"
        if pairs
        else "no conclusion changes"
    )
    return f"τ rests on only {df} df. With intervals from t, {change}."


def slope_columns(regression: Regression, scale: Scale) -> dict[str, list[str]]:
    rows = regression.slopes
    labels = (rows["covariate"] + ": " + rows["level"]).fillna(rows["covariate"] + ", per unit")
    columns = {"Covariate": list(labels)}
    if (rows["term"] != "common").any():
        columns["Treatment"] = list(rows["term"])
    change = f"{'Ratio of' if scale.measure.is_ratio else 'Change in'} {scale.measure.code}s"
    return columns | {
        f"{change} ({scale.level}\xa0CI)": list(
            map(scale.slope, rows["estimate"], rows["lower"], rows["upper"])
        )
    }


def profile_tables(
    regression: Regression, scale: Scale, reference: str
) -> list[dict[str, list[str]]]:
    """Effects against the reference at a few profiles each. A dagger marks an extrapolation."""
    columns = {}
    for at, rows in regression.against(reference).groupby("at", sort=False):
        cells = zip(scale.intervals(rows), rows["extrapolated"], strict=True)
        columns[str(at)] = [cell + "†" * (outside and cell != MISSING) for cell, outside in cells]
        names = {"Treatment": list(rows["treatment1"])}
    return [
        names | {at: columns[at] for at in block}
        for block in in_blocks(list(columns), PROFILES_ACROSS)
    ]


def tau_change(regression: Regression, fit: NetworkFit) -> str:
    if fit.main == "common":
        return "It assumes a common effect, and so no heterogeneity beyond the covariates."
    if fit.heterogeneity.estimator == "preset":
        return f"τ is held at {brief(regression.tau_after, 3)}."
    return f"τ goes from {brief(regression.tau_before, 3)} to {brief(regression.tau_after, 3)}."


def regression_text(regression: Regression, fit: NetworkFit, scale: Scale, reference: str) -> str:
    tests = (
        f"{row['covariate']}, {p_equals(row['p_value'])}"
        for row in regression.tests.to_dict("records")
    )
    opening = (
        f"Regression against {reference}, in {regression.studies} studies: {'; '.join(tests)}. "
        f"{tau_change(regression, fit)}"
    )
    tables = "\n\n".join(map(aligned, profile_tables(regression, scale, reference)))
    held = f"Unless named, {listing(regression.held)}. " * (len(regression.held) > 1)
    outside = "† Outside the values in the studies of the treatment or the reference." * (
        "†" in tables
    )
    slopes = f"{opening.translate(AS_TYPED)}\n{aligned(slope_columns(regression, scale))}"
    return paragraphs(slopes, f"{tables}\n{held}{outside}".strip())
