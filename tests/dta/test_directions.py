import numpy as np
import pytest

import nmaplug as nm
from nmaplug.dta.directions import resolve_signs
from tests.dta import examples
from tests.dta.examples import MMSE_MOCA, QUICK
from tests.paths import CASES

OPPOSITE = CASES / "21_dta_opposite_directions.csv"


def test_each_label_gives_its_own_order():
    draws = nm.fit_dta(nm.read_accuracy(OPPOSITE), **QUICK).posterior
    for strict, lenient in (("ScoreA<9", "ScoreA<12"), ("MarkerB≥100", "MarkerB≥50")):
        assert (draws[f"sensitivity[{strict}]"] <= draws[f"sensitivity[{lenient}]"]).all()
        assert (draws[f"specificity[{strict}]"] >= draws[f"specificity[{lenient}]"]).all()


def test_a_mirrored_scale_gives_the_same_accuracy():
    counts = nm.read_accuracy(MMSE_MOCA).counts
    moca = counts["test"] == "MoCA"
    mirrored = counts.assign(
        threshold=np.where(moca, 30 - counts["threshold"], counts["threshold"])
    )
    fit = nm.fit_dta(
        nm.read_accuracy(mirrored), {"MMSE": "below", "MoCA": "above"}, companions=False
    )
    assert list(fit.tests["label"]) == ["MMSE<25", "MMSE<27", "MoCA>4", "MoCA>8"]
    expected = examples.stroke().accuracy["mean"].to_numpy()[[0, 1, 2, 3, 6, 7, 4, 5]]
    assert fit.accuracy["mean"].to_numpy() == pytest.approx(expected, abs=0.003)


def test_a_missing_direction_is_asked_for_only_where_it_matters():
    data = nm.read_accuracy(MMSE_MOCA)
    with pytest.raises(nm.InputError, match=r"threshold of MoCA\?.*suggest below for MoCA"):
        nm.fit_dta(data, {"MMSE": "below"})
    assert resolve_signs(data, None, constrained=False) == {}
    one_each = nm.read_accuracy(data.counts[data.counts["threshold"].isin([25, 22])])
    assert list(nm.fit_dta(one_each, **QUICK).tests["label"]) == ["MMSE at 25", "MoCA at 22"]


@pytest.mark.parametrize(
    ("file", "positive", "message"),
    [
        (OPPOSITE, "below", "labels of MarkerB"),
        (MMSE_MOCA, "above", "as if it were positive below"),
        (MMSE_MOCA, {"MMSE": "below", "MoCA": "at-or-above"}, "MoCA is said to be positive above"),
        (MMSE_MOCA, {"Mmse": "below"}, "not a test in the data"),
        (MMSE_MOCA, "lower", "positive must be below"),
    ],
)
def test_a_wrong_direction_is_refused(file, positive, message):
    with pytest.raises(nm.InputError, match=message):
        nm.fit_dta(nm.read_accuracy(file), positive)


def test_a_doubtful_direction_is_a_caution():
    fit = nm.fit_dta(nm.read_accuracy(CASES / "20_dta_nonmonotone.csv"), "above", **QUICK)
    assert "in Birch 2013, more people test positive" in fit.sample.notes[0].text


def test_chance_in_different_people_does_not_overrule_the_user():
    rows = [("Alder", "Score", 1, 20, 9, 10, 41), ("Alder", "Score", 2, 15, 6, 9, 36)]
    assert resolve_signs(examples.tables(rows), "below", constrained=True) == {"Score": "<"}


def across_studies(gap):
    """Each study has one threshold, and more test positive at the higher by `gap` in 100."""
    noise = [3, -4, 0, 5, -2, 1, -3, 4, -5, 2]
    positives = [(50 + e + gap * (i % 2), 30 + e + gap * (i % 2)) for i, e in enumerate(noise)]
    rows = [
        (f"S{i}", "Score", i % 2, tp, fp, 100 - tp, 100 - fp)
        for i, (tp, fp) in enumerate(positives)
    ]
    return examples.tables(rows)


@pytest.mark.filterwarnings("ignore:The model does not fit")
def test_a_direction_that_only_other_studies_contradict_is_flagged_or_refused():
    for positive, flagged in (("above", True), ("below", False)):
        fit = nm.fit_dta(across_studies(4), positive, **QUICK)
        assert ("Check the direction of Score" in str(fit)) == flagged
    with pytest.raises(nm.InputError, match="Check the direction of Score"):
        nm.fit_dta(across_studies(25), "above")
    assert nm.fit_dta(across_studies(25), "above", model="bivariate", **QUICK).converged
