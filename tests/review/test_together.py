"""Several outcomes together, and the summary of findings."""

import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import nmaplug as nm
from nmaplug.report import write_appendix
from nmaplug.review.together import assess_together

EFFECTS = {"X": [0, 3, 2, 0.1], "Y": [0, -2, 2, 0.2], "Z": [0, 5, 0.3, 3]}
"""The true means of P, A, B and C on each outcome."""
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def arms(name, sign=1):
    means = dict(zip("PABC", EFFECTS[name], strict=True))
    rows = [(f"{t}{k}", own, sign * means[own]) for t in "ABC" for k in (1, 2) for own in ("P", t)]
    return pd.DataFrame(rows, columns=["study", "treatment", "mean"]).assign(sd=1, n=400)


def ranking(name, sign=1, without="", **options):
    trials = nm.read_trials(
        arms(name, sign), "MD", where=[f"treatment != {without}"] * bool(without), **options
    )
    return nm.rank(
        trials,
        nm.Criterion(mcid=1, better="higher" if sign > 0 else "lower"),
        reference="P",
        robustness=False,
    )


@pytest.fixture(scope="module")
def rankings():
    return {name: ranking(name) for name in EFFECTS}


def leader(rankings, weights):
    overall = assess_together(rankings, weights).overall
    return " = ".join(overall.loc[overall["rank"] == 1, "treatment"])


def test_dominance(rankings):
    found = assess_together({name: rankings[name] for name in "XY"}, {})
    assert found.dominance.to_numpy().tolist() == [
        ["B", "A", "Y"],
        ["B", "C", "X; Y"],
        ["B", "P", "X; Y"],
    ]
    assert (found.undominated, found.overall) == (("B",), None)


def test_one_outcome_or_its_copies_give_its_own_hierarchy(rankings):
    own, lacking = rankings["X"], ranking("Y", without="A")
    for together in (
        assess_together({"X": own, "Y": lacking}, {"X": 3, "Y": 0}),
        assess_together({"X": own, "Copy": own}, {"X": 1, "Copy": 4}),
    ):
        pd.testing.assert_frame_equal(
            together.overall, own.abilities[["treatment", "rank", "share"]], check_dtype=False
        )


def test_the_weighted_fit_maximises_the_weighted_likelihood(rankings):
    weights = {"X": 0.5, "Y": 0.3, "Z": 0.2}

    def loss(parameters):
        ability, nu = dict(zip("ABCP", np.exp(parameters[:4]), strict=True)), np.exp(parameters[4])

        def log_chances(x, y):
            parts = np.array([x, y, nu * (x * y) ** 0.5])
            return dict(
                zip(["treatment1", "treatment2", "tie"], np.log(parts / parts.sum()), strict=True)
            )

        penalty = sum(
            0.5 * log_chances(x, 1)[k]
            for x in ability.values()
            for k in ("treatment1", "treatment2")
        )
        return -penalty - sum(
            weights[name]
            * log_chances(ability[row.treatment1], ability[row.treatment2])[row.outcome]
            for name, own in rankings.items()
            for row in own.preferences.itertuples()
        )

    best = np.exp(minimize(loss, np.zeros(5), tol=1e-10).x[:4])
    found = assess_together(rankings, {k: 10 * w for k, w in weights.items()}).overall
    assert found.sort_values("treatment")["share"].tolist() == pytest.approx(
        best / best.sum(), abs=1e-5
    )


def test_the_leader_changes_at_the_weights_that_are_given(rankings):
    weights = {"X": 0.5, "Y": 0.3, "Z": 0.2}
    ranges = assess_together(rankings, weights).weight_ranges
    assert ranges["leader"].nunique() > 1
    for row in ranges.itertuples():
        for own in (row.lower + 1e-4, row.upper - 1e-4):
            scale = (1 - own) / (1 - weights[row.outcome])
            assert (
                leader(rankings, {k: scale * w for k, w in weights.items()} | {row.outcome: own})
                == row.leader
            )


def test_a_treatment_that_an_outcome_lacks_is_named_and_not_ranked(rankings):
    found = assess_together({"X": rankings["X"], "Y": ranking("Y", without="A")}, {"X": 9, "Y": 1})
    assert "A" not in {
        *found.overall["treatment"],
        *found.undominated,
        *found.dominance["treatment1"],
    }
    assert "A (not in Y)" in found.notes[0].text


def test_neither_order_nor_direction_matters(rankings):
    weights = {"X": 2, "Y": 1, "Z": 1}
    others = {"Z": rankings["Z"], "Y": ranking("Y", -1), "X": ranking("X", order=["P", "C", "A"])}
    found, expected = (assess_together(own, weights) for own in (others, rankings))
    for name in ("dominance", "overall"):
        pd.testing.assert_frame_equal(getattr(found, name), getattr(expected, name))
    ranges = (
        r.weight_ranges.sort_values(["outcome", "lower"], ignore_index=True)
        for r in (found, expected)
    )
    pd.testing.assert_frame_equal(*ranges)


@pytest.fixture
def run(tmp_path):
    def review(first, second):
        for name in "XY":
            arms(name).replace("A", "A & <b>").to_csv(tmp_path / f"{name}.csv", index=False)
        sections = (
            f'[[outcome]]\nname = "{name}"\ndata = "{name}.csv"\n{keys}\n'
            for name, keys in (("X", first), ("Y", second))
        )
        top = 'measure = "MD"\nbetter = "higher"\nreference = "P"\nengine = "native"\n'
        (tmp_path / "review.toml").write_text(top + "".join(sections))
        return nm.run_review(tmp_path / "review.toml", progress=False)

    return review


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (
            "mcid = 1\nweight = -1",
            "mcid = 1\nweight = 1",
            "weight must be a finite number, 0 or more",
        ),
        ("mcid = 1\nweight = 1", "mcid = 1", "Give this one too"),
        ("mcid = 1\nweight = 1", "weight = 1", "needs an mcid"),
        ("mcid = 1\nweight = 0", "mcid = 1\nweight = 0", "must be above 0"),
    ],
)
def test_faulty_weights_are_refused(first, second, words, run):
    with pytest.raises(nm.InputError, match=words):
        run(first, second)


def test_a_review_is_saved_with_all_of_it(run, tmp_path):
    review = run("mcid = 1\nweight = 9", "mcid = 1\nweight = 1")
    loaded = nm.load(nm.save(review, tmp_path / "out"))
    assert str(loaded) == str(review)
    for name in ("overall", "summary_of_findings"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(review, name))
    assert list(pd.read_csv(tmp_path / "out/tables/overall.csv")) == ["treatment", "rank", "share"]
    assert "2 outcomes" in nm.plot_outcomes(loaded).get_label()


def test_the_word_table_holds_the_findings(run, tmp_path):
    write_appendix([run("mcid = 1\nbaseline_mean = [10, 20]", "")], tmp_path / "appendix", [])
    with zipfile.ZipFile(tmp_path / "summary-of-findings.docx") as document:
        assert {"[Content_Types].xml", "_rels/.rels"} <= set(document.namelist())
        body = ElementTree.fromstring(document.read("word/document.xml"))
    first, second = (
        [
            [" ".join("".join(cell.itertext()).split()) for cell in row.iter(f"{WORD}tc")]
            for row in table.iter(f"{WORD}tr")
        ]
        for table in body.iter(f"{WORD}tbl")
    )
    # Two trials of 400 an arm with an SD of 1 give an error of 0.05.
    assert first[1][:5] == [
        "A & <b>2 studies, n = 1,600",
        "3.000 (2.902 to 3.098)",
        "10.000",
        "13.000 (12.902 to 13.098)",
        "3.000 higher (2.902 to 3.098 higher)",
    ]
    assert "At most low (draft)" in first[1][5]
    assert (first[1][-1], first[2][3]) == ("Possibly better than P.", "23.000 (22.902 to 23.098)")
    assert first[5][-1] == "Possibly little or no difference from P."
    assert second[-1][-1] == "Worse than P."
