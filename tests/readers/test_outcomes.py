import numpy as np
import pandas as pd
import pytest

from nmaplug import read_trials
from nmaplug.data.reading import table_of
from nmaplug.readers.trials import trial_rows
from nmaplug.spec.options import TrialReading
from tests.paths import SHARED
from tests.readers.tables import assert_same, long_table, notes, pair_table, refusal, wide_table

LONG = long_table(1, "OR", studies=8)
RNG = np.random.default_rng(0)
COUNT = RNG.binomial(LONG["n"], 0.3)
ASSESSED = LONG["n"] - RNG.integers(0, 3, len(LONG))
MEAN, SD = RNG.uniform(2, 9, (2, len(LONG))).round(2)
LAYOUTS = pytest.mark.parametrize("layout", [pd.DataFrame, wide_table, pair_table])


def covariates(table, **options):
    return list(read_trials(table, "OR", **options).covariates)[1:]


def outcomes(table):
    reading = TrialReading(measure="OR")
    return {o.name: o for o in trial_rows(table_of(table, reading), reading).outcomes}


@LAYOUTS
@pytest.mark.parametrize(
    "columns",
    [
        {"nausea": COUNT},
        {"loss.ae": np.where(np.arange(len(LONG)) == 3, 999, COUNT)},
        {"mean": MEAN, "sd": SD},
        {"pain_mean": MEAN, "pain_sd": SD, "n_pain": ASSESSED},
        {"mean.dlqi": MEAN, "se.dlqi": SD},
        {"dlqi": MEAN, "sddlqi": SD, "ndlqi": ASSESSED},
        {"rAE": COUNT + LONG["n"], "nAE": 2 * LONG["n"]},
        {"weight_change_mean": MEAN, "weight_change_sd": SD},
        {"mean_efficacy": MEAN, "dropout %": SD},
    ],
    ids=",".join,
)
def test_other_outcomes_are_not_covariates(columns, layout):
    trials = read_trials(layout(LONG.assign(**columns)), "OR")
    assert_same(trials, read_trials(layout(LONG), "OR"))
    (note,) = (str(note) for note in trials.notes if "other outcomes" in str(note))
    assert all(f'"{name}' in note for name in columns)
    assert "characteristics=" in note


@LAYOUTS
@pytest.mark.parametrize(
    "columns",
    [
        {"age_mean": MEAN, "age_sd": SD},
        {"baseline_pain_mean": MEAN, "baseline_pain_sd": SD},
        {"BMI": COUNT, "nFemale": COUNT, "prior_relapse": COUNT, "dose": COUNT, "weeks": COUNT},
        {"tablets": LONG["treatment"].map({"A": 0, "B": 5, "C": 2, "D": 9, "E": 4})},
        {"position": LONG.groupby("study").cumcount() + 1, "line": np.arange(len(LONG))},
        {"wards": LONG.groupby("study")["events"].transform("min")},
        {"blinded": np.arange(len(LONG)) % 2, "cholesterol": COUNT + LONG["n"], "iq": MEAN},
    ],
    ids=",".join,
)
def test_characteristics_stay(columns, layout):
    trials = read_trials(layout(LONG.assign(**columns)), "OR")
    assert list(trials.covariates) == ["study", "age", *columns]
    assert "other outcomes" not in notes(trials)


@pytest.mark.parametrize(
    ("columns", "name", "parts"),
    [
        ({"rash_N": ASSESSED, "rash_n": COUNT}, "rash", {"events": "rash_n", "n": "rash_N"}),
        ({"n_falls": COUNT}, "falls", {"events": "n_falls"}),
        ({"n_pain": ASSESSED}, "n_pain", {"": "n_pain"}),
        ({"response %": COUNT}, "response %", {"": "response %"}),
        (
            {"fall or trip": COUNT, "n fall or trip": ASSESSED},
            "fall or trip",
            {"events": "fall or trip", "n": "n fall or trip"},
        ),
        (
            {"falls": COUNT * 9, "falls_pyears": MEAN},
            "falls",
            {"events": "falls", "time": "falls_pyears"},
        ),
        (
            {"itch_mean_week12": MEAN, "itch_sd_week12": SD},
            "itch week12",
            {"mean": "itch_mean_week12", "sd": "itch_sd_week12"},
        ),
    ],
)
def test_each_column_gets_its_role(columns, name, parts):
    found = outcomes(LONG.assign(**columns))
    assert list(found) == ["events", name]
    assert {role: part[""] for role, part in found[name].parts.items()} == parts


def test_effects_are_paired_with_their_errors():
    pairs = pd.DataFrame({"study": list("STU"), "treat1": "A", "treat2": list("BCB")})
    effects = ["TE", "seTE", "logHR_os", "se_logHR_os", "RR pfs", "lower pfs", "upper pfs", "bmi"]
    table = pairs.assign(**dict.fromkeys(effects, (0.2, 0.3, 0.5)))
    assert covariates(table) == ["bmi"]
    assert [(o.name, o.measure, *o.parts) for o in outcomes(table).values()] == [
        ("TE", None, "effect", "effect_se"),
        ("os", "HR", "effect", "effect_se"),
        ("pfs", "RR", "ratio", "lower", "upper"),
    ]


@LAYOUTS
def test_a_false_detection_can_be_undone(layout):
    table = layout(LONG.assign(diabetic=COUNT, nausea=COUNT))
    assert covariates(table) == ["age"]
    assert covariates(table, characteristics="Diabetic") == ["age", "diabetic"]
    assert 'no column "diabtic"' in str(refusal(table, "OR", characteristics="diabtic"))


def test_neither_conditions_nor_the_order_of_rows_matter():
    table = LONG.assign(nausea=COUNT, line=np.arange(len(LONG)))
    shuffled = table.sample(frac=1, random_state=1)
    assert covariates(shuffled) == covariates(table, where="study = Study 0") == ["age", "line"]


@pytest.mark.shared
def test_the_antidepressants_keep_their_characteristics():
    kept = set(covariates(SHARED / "data" / "data_antidepressants.csv"))
    assert {"age_mean", "weeks", "pub_year", "OverallRoB", "baseline_mean", "_Female"} <= kept
    assert kept.isdisjoint(["mean_efficacy", "dropoutARM"])
