"""Faults in trials, and the choices that mend them without editing the file."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug import read_trials
from tests.readers.tables import (
    BINARY,
    assert_same,
    baseline_table,
    long_table,
    notes,
    pair_table,
    refusal,
)

PAIRS = "study,treat1,treat2,TE,seTE\n"
TRIANGLE = PAIRS + "S,A,P,-0.42,0.21\nS,B,P,-0.27,0.20\nS,A,B,{},0.22\n"


def test_all_problems_come_at_once(file):
    more = """\
Damson,Placebo,x,0
Damson,,3,10
Elm,Axolin,1,10
Elm,Axolin,2,10
Fir,Corvane,-1,10
Fir,Dulmarin,1,10
"""
    error = refusal(file(BINARY + more), "OR", exclude=["Cedr"])
    assert [(p.line, p.column) for p in error.problems] == [
        (None, None),
        (None, None),
        (8, "events"),
        (8, "n"),
        (9, "treatment"),
        (11, "treatment"),
        (12, "events"),
    ]
    assert 'Did you mean "Cedar"?' in str(error)
    assert "disconnected" in str(error)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_a_faulty_link_is_not_called_a_disconnection(file):
    text = "study,t,r,n\nS,A,1,9\nS,B,2,9\nT,B,99,9\nT,C,2,9\nU,C,1,9\nU,D,2,9\n"
    assert len(refusal(file(text), "OR").problems) == 1


@pytest.mark.parametrize(
    ("text", "measure", "cause"),
    [
        ("study,t,mean,sd,n\nS,A,1,0,9\nS,B,2,1,9", "MD", "0 cannot be a standard deviation"),
        ("study,t,mean,sd,n\nS,A,-1,1,9\nS,B,2,1,9", "ROM", "means of one sign"),
        ("study,t,r,time\nS,A,1,0\nS,B,2,9", "IRR", "0 cannot be the time at risk"),
        ("study,t,r,time,n\nS,A,1,12,50\nS,B,2,12,99", "IRR", "length of follow-up"),
        ("study,t,r,n\nS,A,0.2,90\nS,B,0.35,90", "OR", "These are proportions"),
        ("study,t1,t2,c,r1,r2,r3,n1,n2,n3\nS,A,B,C,1,2,3,9,9,9", "OR", "recognised for treatment3"),
        ("study,t,r,n\n,A,1,9\nS,B,2,9", "OR", "The study has no name"),
        (
            "study,t1,t2,r1,r2,n1,n2\nS,A,B,1,2,9,9\nS,C,D,1,2,9,9",
            "OR",
            "No arm of this row recurs",
        ),
        (PAIRS + "S,A,B,-1,0", "MD", "0 cannot be a standard error"),
        (PAIRS + "S,A,a,-1,1", "MD", "compared with itself"),
        (PAIRS + "S,A,B,-1,1\nS,B,A,1,1", "MD", "this comparison twice"),
        (PAIRS + "S,A,B,-1,1\nS,C,D,1,1\nS,B,C,1,1", "MD", "lacks A v C, A v D and B v D"),
        (PAIRS + "S,A,B,-12,4", "RD", "between −1 and 1"),
        (PAIRS + "S,A,B,-120,4", "OR", "beyond belief"),
        (PAIRS + "S,A,B,1,1\nT,A,B,1,1\nU,A,B,1e7,1e7", "MD", "one unit"),
        (TRIANGLE.format(0.15), "OR", "miss adding up by 0.3"),
        (TRIANGLE.format(-0.18), "OR", "more than rounding explains"),
        ("study,t1,t2,HR,lower,upper\nS,A,B,0.7,0.8,0.9", "HR", "not inside the limits"),
        ("study,t1,t2,HR,lower,upper\nS,A,B,0.7,-0.1,1.5", "HR", "-0.1 cannot be a ratio"),
        (
            "study,t,diff,se\nS,A,,0.5\nS,B,1,0.3\nS,C,1,0.9",
            "MD",
            "variance, 0.25, is out of range",
        ),
    ],
)
def test_faults_name_their_cause(text, measure, cause, file):
    assert cause in str(refusal(file(text), measure))


@pytest.mark.parametrize(
    ("text", "measure", "note"),
    [
        (BINARY.replace("Cedar,Axolin", "Cedar,Axo-lin"), "OR", "look alike: Axo-lin / Axolin"),
        (BINARY.replace("Birch,Placebo", "Birch,Placbo"), "OR", "look alike: Placbo / Placebo"),
        ("study,t,mean,sd,n\nS,A,1,0.1,9\nS,B,2,0.1,9", "SMD", "no SE is given as an SD"),
        ("study,t,mean,sd,n\nS,A,-1,1,9\nS,B,-2,1,9", "ROM", "Check the direction"),
        ("study,t1,t2,HR,lower,upper\nS,A,B,0.52,0.5,0.9", "HR", "far from the middle"),
        ("study,t1,t2,r1,r2,n1,n2\nS,A,B,1,2,9,9\nS,B,A,2,1,9,9", "OR", "counted once: S (line 3)"),
        (TRIANGLE.replace("-0.27", "NR").format(""), "OR", "S (B v P, line 3)"),
        ("study,t,r,n,age\nS,A,1,9,50\nS,B,9,50", "OR", "last cells were empty: 3."),
        ("study,t,r,n,year\nS,A,1,9,2001\nS,B,1,9,2002", "OR", "the year varies: S"),
    ],
)
def test_doubts_are_noted(text, measure, note, file):
    assert note in notes(read_trials(file(text), measure))


def test_labels_that_differ_in_meaning_stay_apart():
    labels = [
        "Drug 1.5",
        "Drug 15",
        "Drug 1 5",
        "CD4+",
        "CD4-",
        "A+B",
        "A-B",
        "Treatment A",
        "Treatment B",
    ]
    trials = read_trials(pd.DataFrame({"study": "S", "t": labels, "r": 5, "n": 20}), "OR")
    assert set(trials.treatments) == set(labels)
    assert "look alike" not in notes(trials)


def test_an_excluded_study_is_not_checked(file):
    path = file(BINARY + "Damson,Corvane,x,9\nDamson,Placebo,99,9\n")
    trials = read_trials(path, "OR", exclude="damson")
    assert_same(trials, read_trials(file(BINARY, "clean.csv"), "OR"))
    assert [n.text for n in trials.notes if n.kind == "excluded"] == [
        "Excluded on request: Damson.",
        "These treatments were only in rows that are excluded: Corvane.",
    ]


def test_the_stated_order_turns_the_pairs(file):
    usual, stated = (read_trials(file(BINARY), "OR", order=o) for o in ([], ["placebo"]))
    assert stated.treatments == ("Placebo", "Axolin", "Bexatide")
    assert list(stated.contrasts["effect"]) == list(usual.contrasts["effect"] * [-1, -1, 1])
    assert 'no treatment "Z"' in str(refusal(file(BINARY), "OR", order=["Z"]))


def test_merged_means_are_those_of_all_the_people():
    rng = np.random.default_rng(1)
    people = {"Low": rng.normal(1, 2, 30), "High": rng.normal(4, 3, 50), "P": rng.normal(0, 1, 40)}
    arms = [("S", name, x.mean(), x.std(ddof=1), len(x)) for name, x in people.items()]
    table = pd.DataFrame(arms, columns=["study", "treatment", "mean", "sd", "n"])
    trials = read_trials(table, "SMD", merge={"low": "Drug", "High": "Drug"})
    both = np.concatenate([people["Low"], people["High"]])
    merged = trials.arms.loc[0, ["n", "mean", "sd"]]
    assert list(merged) == pytest.approx([80, both.mean(), both.std(ddof=1)])
    assert json.loads(json.dumps(trials.source.options)) == {
        "merge": {"low": "Drug", "High": "Drug"}
    }


def test_merged_contrasts_pool_their_arms_by_precision():
    columns = ["study", "treatment", "mean", "sd", "n"]
    arms = [("S", "P", 0, 2, 4), ("S", "A", 1, 2, 4), ("S", "B", 4, 4, 8), ("S", "C", 3, 3, 9)]
    long = pd.DataFrame([*arms, ("T", "A", 1, 1, 9), ("T", "B", 1, 1, 9)], columns=columns)
    repeated = baseline_table(long.assign(age=1)).replace("B", "A")
    for trials in (
        read_trials(read_trials(long, "MD").contrasts, "MD", merge={"B": "A"}),
        read_trials(repeated, "MD", merge_arms=True),
    ):  # A and B have variances 1 and 2, and pool to a mean of 2 with variance 2/3
        assert list(trials.contrasts["effect"]) == pytest.approx([-1, 2, 3])
        assert list(trials.contrasts["se"] ** 2) == pytest.approx([5 / 3, 5 / 3, 2])
        assert "single arm to use: T" in notes(trials)
        assert "merged: S (A)" in notes(trials)


def test_a_chain_of_merges_is_refused(file):
    merge = {"Axolin": "Bexatide", "Bexatide": "Drug"}
    assert 'Merge "Axolin" straight into' in str(refusal(file(BINARY), "OR", merge=merge))
    assert "from names to text" in str(refusal(file(BINARY), "OR", merge={"D": ["A", "B"]}))


def test_a_shared_arm_must_agree_between_rows():
    table = pair_table(long_table(1, "OR").assign(study="S").drop_duplicates("treatment"))
    table.loc[0, "events1"] += 1
    assert "second arm with the same treatment" in str(refusal(table, "OR"))


def test_closing_a_gap_keeps_the_weighted_least_squares_estimates(file):
    trials = read_trials(file(TRIANGLE.format(-0.16)), "OR")
    # Arms have variances 0.02625, 0.02215 and 0.01785; a pair's weight is that of the third arm.
    root = np.sqrt([0.01785, 0.02215, 0.02625])
    design, given = np.array([[1, -1], [1, 0], [0, 1]]), np.array([-0.16, -0.42, -0.27])
    expected = design @ np.linalg.lstsq(design * root[:, None], given * root)[0]
    network = nm.fit_network(trials, engine="native")
    np.testing.assert_allclose(network.fit.arrays("common").effect, expected, rtol=1e-12)
