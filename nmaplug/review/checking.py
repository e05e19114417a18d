"""What a file was understood to hold, once it has passed all that an analysis checks first."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from nmaplug.core.accuracy import AccuracyData
from nmaplug.core.errors import listing
from nmaplug.core.measures import Z95
from nmaplug.core.text import paragraphs
from nmaplug.core.trials import Trials
from nmaplug.data.accuracy import accuracy_of
from nmaplug.data.reading import table_of
from nmaplug.data.trials import trials_of
from nmaplug.readers.accuracy import accuracy_rows
from nmaplug.readers.layouts import MeasureError
from nmaplug.readers.trials import trial_rows
from nmaplug.review.treatments import TreatmentPlan
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.options import Reading, TrialReading
from nmaplug.spec.words import how

EXAMPLES = 3
QUANTITIES = {"OR": "odds", "RR": "risk", "RD": "risk", "IRR": "rate", "HR": "hazard"}


def checked_trials(file: Path, reading: TrialReading) -> str:
    """The checks hardly depend on the measure, so if none is given, one that fits is assumed."""
    table, tried = table_of(file, reading), [reading.measure]
    while True:
        own = reading.replace(measure=tried[-1])
        try:
            trials = trials_of(trial_rows(table, own), own)
            break
        except MeasureError as error:
            # As MD, reported effects are taken on whatever scale they have.
            assumed = "MD" if "MD" in error.choices else error.choices[0]
            if reading.measure or assumed in tried:
                raise
            tried.append(assumed)
    trials = TreatmentPlan.of(trials, {"better": "higher"}, ranks=False).trials
    assumption = (
        f"Checked as {tried[-1]}. An analysis will need {how(measure=tried[-1])}, or another."
    )
    return paragraphs(
        [str(trials), *_covariates(trials.covariates)],
        [f"Treatments: {listing(trials.treatments, most=40)}."],
        ["Compare these with the studies' reports:", *_effects(trials)],
        [assumption] * (len(tried) > 1),
    )


def checked_accuracy(file: Path, reading: Reading, settings: AccuracySettings) -> str:
    from nmaplug.dta.fit import resolved

    data = accuracy_of(accuracy_rows(table_of(file, reading), reading), reading)
    model = resolved(settings, data).model
    return paragraphs(
        [str(data), *_covariates(data.covariates_by_table)],
        ["Compare these with the studies' reports:", *_tables(data)],
        [f"The {model} model suits these tables."],
    )


def _covariates(covariates: pd.DataFrame) -> list[str]:
    names = [f'"{name}"' for name in covariates if name != "study"]
    return [f"Kept as covariates: {listing(names, most=30)}."] * bool(names)


def _spread_over(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.iloc[np.unique(np.linspace(0, len(rows) - 1, EXAMPLES).astype(int))]


def _effects(trials: Trials) -> Iterator[str]:
    measure, contrasts = trials.measure, trials.contrasts
    differing = contrasts[contrasts["effect"] != 0]
    quantity = QUANTITIES.get(measure.code, "mean")
    for row in _spread_over(differing if len(differing) else contrasts).to_dict("records"):
        value, lower, upper = measure.to_natural(
            row["effect"] + Z95 * row["se"] * np.array([0, -1, 1])
        )
        way = {1: "higher with {} than", -1: "lower with {} than", 0: "the same with {} as"}
        yield (
            f"  {row['study']}: the {quantity} {'are' if quantity == 'odds' else 'is'} "
            f"{way[np.sign(row['effect'])].format(row['treatment1'])} with {row['treatment2']} "
            f"({measure.code} {value:.3g}, 95% CI {lower:.3g} to {upper:.3g})."
        )


def _tables(data: AccuracyData) -> Iterator[str]:
    for row in _spread_over(data.counts).to_dict("records"):
        at = "" if np.isnan(row["threshold"]) else f" at {row['threshold']:g}"
        yield (
            f"  {row['study']}: {row['test']}{at} is positive in {row['tp']} of "
            f"{row['tp'] + row['fn']} people with the condition, and in {row['fp']} of "
            f"{row['fp'] + row['tn']} without."
        )
