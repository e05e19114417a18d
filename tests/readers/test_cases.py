"""The troublesome files in tests/data/cases, each with its right outcome."""

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from tests.paths import CASES
from tests.readers.tables import notes, refusal

RULE = nm.Criterion(mcid=1.2, better="higher")
ENGINES = ["native", pytest.param("netmeta", marks=pytest.mark.r)]


def case(number):
    return next(CASES.glob(f"{number:02}_*.csv"))


def ranked(trials, rule=RULE, **options):
    return nm.rank(nm.fit_network(trials, engine="native", **options), rule, evidence="study")


def contrast(trials, study, first, second):
    row = trials.contrasts.set_index(["study", "treatment1", "treatment2"]).loc[
        study, first, second
    ]
    return row["effect"], row["se"]


def test_01_events_that_exceed_n_are_all_refused():
    error = refusal(case(1), "OR")
    assert [(p.source, p.line, p.column) for p in error.problems] == [
        (case(1).name, 8, "events"),
        (case(1).name, 9, "events"),
    ]
    assert "48.4 events in an arm of 32 (Damson 2016, Placebo)" in str(error)
    assert "not whole numbers" in str(error)
    assert "Elm 2017 (Placebo, line 10)" in str(error)


def test_02_a_single_arm_is_excluded():
    trials = nm.read_trials(case(2), "OR")
    assert trials.studies == ("Alder 2011", "Birch 2013", "Cedar 2015")
    assert "single arm to use: Damson 2016" in notes(trials)


def test_03_a_double_zero_study_leaves_inverse_variance_with_its_treatment():
    trials = nm.fit_network(nm.read_trials(case(3), "OR"), engine="native", method="iv").trials
    excluded = " ".join(note.text for note in trials.notes if note.kind == "excluded")
    assert "Damson 2016" in excluded
    assert "Corvane" in excluded
    assert "correction of 0.5: Elm 2017" in notes(trials)
    assert contrast(trials, "Elm 2017", "Axolin", "Placebo")[0] == pytest.approx(
        np.log(4.5 / 27.5 * 30.5 / 0.5)
    )
    studies = list(ranked(trials, method="iv").preferences["study"])
    assert studies == ["Alder 2011", "Birch 2013", "Cedar 2015", "Elm 2017"]


def test_04_a_disconnected_network_is_refused_until_a_part_is_chosen():
    message = str(refusal(case(4), "OR"))
    assert "(1) Axolin, Bexatide and Placebo" in message
    assert "(2) Corvane and Dulmarin" in message
    assert "component=" in message
    trials = nm.read_trials(case(4), "OR", component="placebo")
    assert trials.treatments == ("Axolin", "Bexatide", "Placebo")
    assert "Damson 2016" in notes(trials)
    assert nm.read_trials(case(4), "OR", component="Corvane").studies == ("Damson 2016",)


@pytest.mark.parametrize("option", [{"merge_arms": True}, {"merge": {"Axolin": "Axolin"}}])
def test_05_the_same_treatment_twice_is_merged_on_request(option):
    assert "merge_arms=True" in str(refusal(case(5), "OR"))
    trials = nm.read_trials(case(5), "OR", **option)
    arm = trials.arms.set_index(["study", "treatment"]).loc["Damson 2016", "Axolin"]
    assert (arm["events"], arm["n"]) == (43, 120)
    assert "Damson 2016 (Axolin, 43/120)" in notes(trials)


def test_06_variants_of_a_label_are_one():
    trials = nm.read_trials(case(6), "OR")
    assert trials.treatments == ("Axolin", "Bexatide", "Placebo")
    assert '"placebo" as "Placebo"' in notes(trials)


@pytest.mark.parametrize("engine", ENGINES)
def test_07_awkward_labels_stay_as_they_are(engine):
    labels = ("A:B + C", "NA", "None", "β-blocker, 5 mg | *bid*")
    network = nm.fit_network(nm.read_trials(case(7), "OR"), engine=engine)
    assert tuple(network.pscores["treatment"]) == labels
    assert "Ødegård 2011" in network.trials.studies


def test_08_a_gap_that_rounding_explains_is_closed():
    trials = nm.read_trials(case(8), "OR")
    assert "rounding" in notes(trials)
    ab, ap, bp = trials.contrasts["effect"][2:]
    assert ab + bp == pytest.approx(ap, abs=1e-14)
    assert [ab, ap, bp] == pytest.approx([-0.16, -0.42, -0.27], abs=0.005)
    assert list(trials.contrasts["se"][2:]) == [0.22, 0.21, 0.20]


def test_09_a_negative_arm_variance_is_refused():
    message = str(refusal(case(9), "OR"))
    assert "variance of −0.021 for the arm Placebo (Cedar 2015)" in message
    assert "arms' own results" in message


def test_10_contrasts_with_a_baseline_need_its_error():
    message = str(refusal(case(10), "OR"))
    assert all(words in message for words in ("Cedar 2015", "baseline_se", "arm sizes"))
    trials = nm.read_trials(pd.read_csv(case(10)).assign(baseline_se=0.14), "OR")
    found = contrast(trials, "Cedar 2015", "Axolin", "Bexatide")
    assert found == pytest.approx((-0.15, 0.2119), abs=5e-5)


def test_11_hazard_ratios_with_limits_need_no_measure():
    trials = nm.read_trials(case(11))
    assert trials.measure.code == "HR"
    found = contrast(trials, "Alder 2011", "Axolin", "Placebo")
    assert found == pytest.approx((-0.4005, 0.2011), abs=5e-5)


def test_12_a_star_has_no_heterogeneity_to_assess():
    ranking = ranked(nm.read_trials(case(12), "OR"))
    assert len(ranking.abilities) == 4
    assert "not assessable" in str(ranking)


@pytest.mark.parametrize("engine", ENGINES)
def test_13_large_units(engine):
    network = nm.fit_network(nm.read_trials(case(13), "MD"), engine=engine)
    estimates = network.estimates.set_index(["model", "treatment1", "treatment2"])
    found = estimates.loc[("common", "Axolin", "Placebo"), ["effect", "se"]]
    assert list(found) == pytest.approx([-8.2478e6, 1.5386e6], abs=50)
    assert network.heterogeneity.q == pytest.approx(0.6329, abs=5e-5)


def test_14_missing_cells():
    trials = nm.read_trials(case(14), "OR")
    assert list(trials.arms.query("study == 'Cedar 2015'")["treatment"]) == ["Axolin", "Bexatide"]
    assert "missing: Cedar 2015 (Placebo, line 8)" in notes(trials)
    assert trials.risk_of_bias == "rob"
    assert list(trials.covariates["rob"].fillna("?")) == ["low", "?", "high"]


def test_15_semicolons_and_decimal_commas():
    assert list(nm.read_trials(case(15), "OR").contrasts["effect"]) == [-0.40, -0.30]


def test_16_only_ties_give_no_ranks():
    ranking = ranked(nm.read_trials(case(16), "OR"))
    assert ranking.abilities.empty
    assert "no hierarchy" in str(ranking).lower()
    assert ranking.metrics["pscore_random"].notna().sum() == 3


def test_17_with_no_ties_the_penalty_decides_the_scale():
    ranking = ranked(nm.read_trials(case(17), "OR"))
    assert ranking.hierarchy.nu == 0
    assert "not how far apart" in notes(ranking)
    assert "penalty" in notes(ranking)


@pytest.mark.parametrize("roe", [(0.6, 1.1), (0.9, 1.6), (1 / 1.2, 1.2)])
def test_18_the_order_of_a_pair_does_not_matter(roe):
    ranking = ranked(nm.read_trials(case(18), "OR"), nm.Criterion(roe=roe, better="higher"))
    preferences = ranking.preferences.set_index("study")
    assert list(preferences.loc["Alder 2011"]) == list(preferences.loc["Cedar 2015"])


def test_19_blank_study_cells_are_filled_down():
    data = nm.read_accuracy(case(19))
    assert list(data.counts["study"]) == ["Alder 2011"] * 3 + ["Birch 2013"] * 2
    assert "filled down" in notes(data)
    assert "Alder 2011 (40 v 39 with the condition)" in notes(data)
    assert list(data.counts.iloc[-1][["tp", "fp", "fn", "tn"]]) == [30, 16, 0, 34]


def test_20_counts_that_move_apart_are_flagged():
    flag = nm.read_accuracy(case(20)).notes[-1]
    assert flag.kind == "caution"
    assert "cannot come from one group of people" in flag.text
    assert flag.text.endswith(": Alder 2011 (ScoreA, line 3).")


def test_21_each_test_has_its_direction():
    data = nm.read_accuracy(case(21))
    assert data.signs == {"MarkerB": ">=", "ScoreA": "<"}
    assert data.counts.iloc[:4, 1:].to_numpy().tolist() == [
        ["MarkerB", 50, 37, 25, 3, 35],
        ["MarkerB", 100, 29, 7, 11, 53],
        ["ScoreA", 9, 30, 8, 10, 52],
        ["ScoreA", 12, 36, 20, 4, 40],
    ]
    assert [note.kind for note in data.notes] == ["read"]
