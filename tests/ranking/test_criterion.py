import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nmaplug as nm
from nmaplug.core.measures import MEASURES, Z95
from tests.networks import HIGHER, random_trials, trials_with
from tests.paths import CASES


@given(
    st.floats(-2, 2),
    st.floats(0.01, 1),
    st.floats(-0.9, 0),
    st.floats(0, 0.9),
    st.sampled_from(["strict", "relaxed"]),
)
def test_outcomes_follow_equations_1_to_3(effect, se, low, high, name):
    effect = round(effect, 3) + 0.000123  # away from the limits, where rounding decides
    lower, upper = effect - Z95 * se, effect + Z95 * se
    a, b = (0, 0) if name == "strict" else (low, high)
    expected = int(effect > high and lower > a) - int(effect < low and upper < b)
    for better, sign in (("higher", 1), ("lower", -1)):
        rule = nm.Criterion(roe=(low, high), better=better, rule=name).for_evidence(
            "study", MEASURES["MD"]
        )
        assert rule.outcomes(np.array([effect]), np.array([se]))[0] == sign * expected


def test_an_effect_on_the_limit_is_a_tie_however_it_rounds():
    events = [4000, 3000, 3000, 2000, 3001, 2000]
    arms = pd.DataFrame({"study": list("112233"), "t": list("ABABAB"), "r": events, "n": 10000})
    ranking = nm.rank(
        nm.read_trials(arms, "RD"), nm.Criterion(mcid=0.1, better="higher"), evidence="study"
    )
    assert list(ranking.preferences["outcome"]) == ["tie", "tie", "treatment1"]
    assert ranking.mcid_path.intervals["mcid_from"].nunique() == 3


def test_an_asymmetric_range_reads_pairs_in_the_stated_order():
    pairs = pd.DataFrame(
        {
            "studlab": ["one", "two"],
            "treat1": ["A", "B"],
            "treat2": ["B", "A"],
            "TE": [0.3, -0.3],
            "seTE": 0.1,
        }
    )
    criterion = nm.Criterion(roe=(-0.5, 0.1), better="higher")
    assert nm.rank(nm.read_trials(pairs, "MD"), criterion, evidence="study").hierarchy.wins == 2
    assert (
        nm.rank(
            nm.read_trials(pairs, "MD", order=["B", "A"]), criterion, evidence="study"
        ).hierarchy.wins
        == 0
    )


@pytest.mark.parametrize(
    ("options", "measure", "message"),
    [
        ({"mcid": 1.2}, "OR", "higher or lower"),
        ({"better": "higher"}, "OR", "minimal clinically important"),
        ({"better": "up", "mcid": 1.2}, "OR", "higher or lower"),
        ({"better": "higher", "mcid": 1.2, "roe": (0.8, 1.2)}, "OR", "not both"),
        ({"better": "higher", "mcid": float("nan")}, "OR", "finite"),
        ({"better": "higher", "mcid": 0.18}, "OR", "logarithm"),
        ({"better": "higher", "mcid": 20}, "OR", "give 1.2"),
        ({"better": "higher", "mcid": 5}, "RD", "give 0.05"),
        ({"better": "higher", "roe": (1.1, 1.3)}, "OR", "must include no difference"),
        ({"better": "higher", "roe": (-0.2, 1.2)}, "OR", "not logarithms"),
        ({"better": "higher", "roe": (0.8, 1.2)}, "RD", "must include no difference"),
        (
            {"better": "higher", "rule": lambda effect, lower, upper: effect > 0},
            "OR",
            "must return 1",
        ),
    ],
)
def test_a_faulty_criterion_is_refused(options, measure, message):
    with pytest.raises(nm.InputError, match=message):
        nm.rank(random_trials(1, measure=measure), nm.Criterion(**options))


def test_an_mcid_below_one_is_read_as_its_reciprocal_with_a_note():
    ranking = nm.rank(random_trials(1), nm.Criterion(mcid=0.8, better="higher"), evidence="study")
    assert ranking.settings.roe == pytest.approx((0.8, 1.25))
    assert "read as the range 0.8 to 1.25" in str(ranking)


def test_a_range_that_holds_every_effect_is_flagged():
    ranking = nm.rank(
        trials_with("A>B", "B>C"), nm.Criterion(mcid=5, better="higher"), evidence="study"
    )
    assert "holds every estimate" in str(ranking)


def test_an_mcid_in_far_smaller_units_is_flagged():
    trials = nm.read_trials(CASES / "13_large_units.csv", "MD")
    for mcid, flagged in ((1.2, True), (1.2e6, False), (0, False)):
        ranking = nm.rank(trials, nm.Criterion(mcid=mcid, better="lower"), evidence="study")
        assert ("far narrower" in str(ranking)) == flagged


@pytest.mark.parametrize("evidence", ["study", "network"])
def test_a_users_own_function_can_restate_the_strict_rule(evidence):
    def own(effect, lower, upper):
        if effect > np.log(1.2) and lower > 0:
            return 1
        return -1 if effect < -np.log(1.2) and upper < 0 else 0

    trials = random_trials(2)
    ours = nm.rank(trials, nm.Criterion(mcid=1.2, better="lower", rule="strict"), evidence=evidence)
    theirs = nm.rank(trials, nm.Criterion(better="lower", rule=own), evidence=evidence)
    pd.testing.assert_frame_equal(ours.abilities, theirs.abilities)
    pd.testing.assert_frame_equal(ours.uncertainty.intervals, theirs.uncertainty.intervals)
    assert theirs.mcid_path is None


def test_the_default_rule_follows_the_evidence():
    trials = random_trials(2)
    assert nm.rank(trials, HIGHER, evidence="study").settings.rule == "strict"
    assert nm.rank(trials, HIGHER).settings.rule == "relaxed"
