"""Applied to a single trial's control arm, an effect must give back its other arm."""

import pandas as pd
import pytest

import nmaplug as nm

TRIAL = pd.DataFrame({"study": "S", "treatment": ["Placebo", "A"], "n": 200})
COUNTS = TRIAL.assign(events=[80, 50])
MEANS = TRIAL.assign(mean=[10, 8], sd=4)


def absolute(table, measure, **options):
    return nm.fit_network(nm.read_trials(table, measure), engine="native", **options).absolute


@pytest.mark.parametrize(
    ("table", "measure", "options", "baseline", "value"),
    [
        (COUNTS, "OR", {}, 0.4, 0.25),
        (COUNTS, "RR", {}, 0.4, 0.25),
        (COUNTS, "RD", {}, 0.4, 0.25),
        (COUNTS.assign(followup=2), "HR", {}, 0.4, 0.25),
        (COUNTS.assign(pyears=[400, 500]), "IRR", {}, 0.2, 0.1),
        (MEANS, "ROM", {}, 10, 8),
        (MEANS.assign(mean=[-10, -8]), "ROM", {}, -10, -8),
        (MEANS, "MD", {"baseline_mean": 10}, 10, 8),
    ],
)
def test_each_measure(table, measure, options, baseline, value):
    row = absolute(table, measure, **options).effects.iloc[0]
    assert row[["baseline", "risk", "difference"]].tolist() == pytest.approx(
        [baseline, value, value - baseline]
    )
    assert row["lower"] < row["risk"] < row["upper"]
    assert row["difference_lower"] == pytest.approx(row["lower"] - baseline)


def test_an_smd_needs_an_sd():
    assert absolute(MEANS, "SMD") is None
    assert absolute(MEANS, "SMD", typical_sd=4).effects["difference"][0] == pytest.approx(-2)


def test_the_number_needed_to_treat_needs_an_interval_on_one_side():
    row = absolute(COUNTS, "RD").effects.iloc[0]
    reach = 1.959964 * (0.4 * 0.6 / 200 + 0.25 * 0.75 / 200) ** 0.5
    expected = [1 / 0.15, 1 / (0.15 + reach), 1 / (0.15 - reach)]
    assert row[["nnt", "nnt_lower", "nnt_upper"]].tolist() == pytest.approx(expected)
    assert absolute(TRIAL.assign(events=[80, 75]), "RD").effects["nnt"].isna().all()


def test_risks_stay_between_0_and_1():
    found = absolute(COUNTS, "RD", baseline_risk=[0.5, 0.1])
    assert found.effects["risk"].tolist() == pytest.approx([0, 0.35])
    assert "capped" in found.notes[0].text
    assert absolute(TRIAL.assign(events=[50, 80]), "RR", baseline_risk=0.9).effects["upper"][0] == 1


def test_a_median_of_no_events_gives_way_to_the_pooled_risk():
    table = pd.concat(TRIAL.assign(study=k, events=[r, 3]) for k, r in enumerate([0, 0, 6]))
    found = absolute(table, "OR")
    assert (found.origin, found.effects["baseline"][0]) == ("pooled", 0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"baseline_risk": 40}, "For 40%, give 0.4"),
        ({"baseline_risk": "40%"}, "as a proportion"),
        ({"baseline_risk": 0}, "between 0 and 1"),
        ({"baseline_rate": 0.2}, "For OR, give baseline_risk"),
    ],
)
def test_faulty_baselines_are_refused(options, words):
    with pytest.raises(nm.InputError, match=words):
        absolute(COUNTS, "OR", **options)
