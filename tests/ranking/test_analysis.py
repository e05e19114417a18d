import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.datasets import published_trials
from nmaplug.reproduce.ranking import CRITERIA, compared_cells
from tests.networks import HIGHER, LOWER, published, random_trials, tables_of, trials_with
from validation.simulate import random_arms


@pytest.mark.shared
def test_tables_1_and_2_are_reproduced_but_for_four_cells():
    cells = pd.concat(
        compared_cells(name, nm.rank(published_trials(name), criterion, evidence="study"))
        for name, criterion in CRITERIA.items()
    ).set_index(["treatment", "metric"])
    assert len(cells) == 144
    assert cells.loc[cells["gap"] > 0.01, "computed"].to_dict() == {
        ("Placebo", "pscore_common"): pytest.approx(0.489, abs=0.0005),
        ("CCB", "pscore_common"): pytest.approx(0.514, abs=0.0005),
        ("ARB", "p_best"): pytest.approx(0.749, abs=0.005),
        ("ACE", "p_best"): pytest.approx(0.248, abs=0.005),
    }


@pytest.mark.shared
def test_adjusted_errors_put_escitalopram_first():
    ranking = nm.rank(
        published("antidepressants").trials, HIGHER, evidence="study", multiarm="adjusted"
    )
    assert ranking.hierarchy.wins == 19
    assert list(ranking.abilities["treatment"][:2]) == ["escitalopram", "bupropion"]
    assert list(ranking.abilities["share"][:2]) == pytest.approx([0.221, 0.195], abs=0.0005)


@pytest.mark.parametrize("evidence", ["study", "network"])
def test_no_table_changes_with_row_order(evidence):
    arms = random_arms(4, 6, 40, multiarm=0.3)
    one, other = (
        tables_of(nm.rank(nm.read_trials(rows, "OR"), HIGHER, evidence=evidence))
        for rows in (arms, arms.sample(frac=1, random_state=1))
    )
    assert len(one) > 20
    for name in one:
        pd.testing.assert_frame_equal(one[name], other[name], check_exact=True, obj=name)


@pytest.mark.parametrize("evidence", ["study", "network"])
def test_reversing_the_outcome_with_the_direction_changes_no_rank(evidence):
    arms = random_arms(4, 6, 40, multiarm=0.3)
    reverse = arms.assign(events=arms["n"] - arms["events"])
    one = tables_of(nm.rank(nm.read_trials(arms, "OR"), HIGHER, evidence=evidence))
    other = tables_of(nm.rank(nm.read_trials(reverse, "OR"), LOWER, evidence=evidence))
    for name in [
        *(
            "hierarchy.abilities",
            "other_hierarchy.abilities",
            "scores.metrics",
            "scores.effect_ranks",
        ),
        *("mcid_path.intervals", "mcid_path.tipping_points", "fragility.leave_one_out"),
        *("uncertainty.probabilities", "uncertainty.intervals"),
    ]:
        pd.testing.assert_frame_equal(one[name], other[name], rtol=1e-9, atol=1e-9, obj=name)


def test_only_ties_give_no_hierarchy_but_keep_the_metrics():
    ranking = nm.rank(trials_with("A=B", "B=C", "A=C"), HIGHER, evidence="study")
    assert ranking.abilities.empty
    assert ranking.uncertainty is None
    assert "There is no hierarchy" in str(ranking)
    assert list(ranking.metrics["pscore_random"]) == pytest.approx([0.5] * 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pseudo": -1}, "pseudo"),
        ({"pseudo": float("nan")}, "pseudo"),
        ({"evidence": "trial"}, "network or study"),
        ({"multiarm": "inflated"}, "raw or adjusted"),
        ({"reference": "Aspirin"}, "T000, T001"),
        ({"seed": 1.5}, "whole number"),
        ({"evidnece": "study"}, 'Did you mean "evidence"'),
        ({"mcid": 2}, "given as a whole"),
        ({"covariates": "height"}, "age and rob"),
    ],
)
def test_faulty_options_are_refused(options, message):
    with pytest.raises(nm.InputError, match=message):
        nm.rank(random_trials(1), HIGHER, **options)


def test_a_notebook_shows_labels_as_text():
    shown = nm.rank(trials_with("<b&>B"), HIGHER, evidence="study")._repr_html_()
    assert "&lt;b&amp;" in shown
    assert "<b&" not in shown
