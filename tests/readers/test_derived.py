"""What is derived agrees with the numbers that it was worked out from, and can be left out."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nmaplug import read_accuracy, read_trials
from tests.readers.tables import assert_same, effect_in, long_table, notes, refusal

PAIR = ("S", "A", "B")


def arms(**columns):
    return pd.DataFrame({"study": "S", "treatment": ["A", "B"], **columns})


def test_an_sd_from_an_arms_limits():
    limits = np.array(stats.t.interval(0.95, 11, [10, 8], 4 / 12**0.5))
    trials = read_trials(arms(n=12, mean=[10, 8], lower=limits[0], upper=limits[1]), "MD")
    assert trials.arms["sd"].tolist() == pytest.approx([4, 4])


@pytest.mark.parametrize("given", [("q1", "q3"), ("iqr",), ("min", "max")])
def test_medians_of_normal_samples_give_their_mean_and_sd(given):
    samples = np.random.default_rng(1).normal(20, 4, (2000, 30))
    quantiles = np.quantile(samples, [0, 0.25, 0.5, 0.75, 1], axis=1)
    table = pd.DataFrame(quantiles.T, columns=["min", "q1", "median", "q3", "max"])
    table = table.assign(iqr=table["q3"] - table["q1"])[["median", *given]]
    table = table.assign(study=table.index // 2, treatment=table.index % 2, n=30)
    found = read_trials(table, "MD").arms[["mean", "sd"]].mean()
    assert found.tolist() == pytest.approx([20, 4], abs=0.06)


def test_an_sd_from_the_p_value_of_a_t_test():
    p = stats.ttest_ind_from_stats(10, 4, 12, 7, 4, 15).pvalue
    table = arms(n=[12, 15], mean=[10, 7], sd=None, p=[p, None])
    other = arms(n=9, mean=[1, 2], sd=3).assign(study="T")
    trials = read_trials(pd.concat([table, other]), "MD")
    assert trials.arms["sd"].tolist() == pytest.approx([4, 4, 3, 3])
    assert read_trials(pd.concat([table, other]), "MD", where=["derived = no"]).studies == ("T",)


def test_an_error_from_an_exact_p_value(file):
    text = (
        "study,treat1,treat2,HR,lower,upper,p\nS,A,B,0.5,,,0.05\nT,A,B,0.5,,,<0.05\nU,A,B,1,.5,2,"
    )
    trials = read_trials(file(text))
    assert effect_in(trials, *PAIR) == pytest.approx((np.log(0.5), np.log(2) / 1.959964))
    assert "missing: T" in notes(trials)
    assert read_trials(file(text), where=["derived = no"]).studies == ("U",)


def test_a_mean_difference_takes_its_p_value_by_t(file):
    p = stats.ttest_ind_from_stats(10, 4, 6, 7, 4, 6).pvalue
    trials = read_trials(file(f"study,treat1,treat2,MD,p value,n1,n2\nS,A,B,3,{p},6,6"))
    assert effect_in(trials, *PAIR) == pytest.approx((3, 4 / 3**0.5))


def test_events_from_percentages():
    long = long_table(1, "OR")
    share, expected = long["events"] / long["n"], read_trials(long, "OR")
    bare = long.drop(columns="events")
    for column in ({"Events %": (100 * share).round(1)}, {"% events": share.map("{:.1%}".format)}):
        assert_same(read_trials(bare.assign(**column), "OR"), expected)
    fractions = bare.assign(**{"Events %": share.round(3)})
    assert "percentage or a proportion" in str(refusal(fractions, "OR"))
    assert_same(read_trials(fractions, "OR", columns={"proportion": "Events %"}), expected)


def test_hazard_ratios_from_counts_recover_the_truth():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"study": np.arange(4000) // 2, "treatment": ["A", "B"] * 2000, "n": 300})
    table["follow-up"] = rng.uniform(1, 4, 4000)
    risk = 1 - np.exp(-table["follow-up"] * np.tile([0.2, 0.4], 2000))
    table["events"] = rng.binomial(300, risk)
    assert "columns={'follow_up': 'follow-up'}" in str(refusal(table, "HR"))
    found = read_trials(table, "HR", columns={"follow_up": "follow-up"}).contrasts
    z = (found["effect"] - np.log(0.5)) / found["se"]
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.05)


def test_rare_events_are_not_made_hazard_ratios():
    assert "measure='IRR'" in str(refusal(arms(events=[0, 2], n=100, followup=2), "HR"))


def test_a_long_sheet_may_mix_arms_results_and_effects(file):
    text = "study,treatment,mean,sd,n,diff,se\nS,B,5,2,8,,\nS,A,7,2,8,,\nT,B,,,,,\nT,A,,,,1.5,0.4"
    trials = read_trials(file(text), "MD")
    assert effect_in(trials, *PAIR) == pytest.approx((2, 1))
    assert effect_in(trials, "T", "A", "B") == pytest.approx((1.5, 0.4))


def test_a_ratio_among_logarithms_is_not_dropped(file):
    text = "study,treat1,treat2,log HR,se,HR\nS,A,B,-0.2,0.1,\nT,A,B,,0.1,0.7"
    assert "logarithm is missing" in str(refusal(file(text), "HR"))


def test_counts_from_accuracy_say_where_rounding_leaves_a_choice(file):
    header = "study,sens,spec,cases,controls\n"
    rows = "Sure,85%,90%,40,50\nOpen,85%,90%,400,50\nOdd,85%,90%,10,50"
    data = read_accuracy(file(header + rows))
    assert data.counts["tp"].tolist() == [9, 340, 34]
    assert "nearest was taken: Open" in notes(data)
    assert "Check the sizes in: Odd" in notes(data)
    mixed = file(header + "A,85,90,40,50\nB,0.8,90,40,50")
    assert "may be a proportion" in str(refusal(mixed, read=read_accuracy))


def test_accuracy_fills_only_the_gaps_among_counts(file):
    path = file("study,tp,fp,fn,tn,sens,spec,n,diseased\nA,9,2,1,8,?!,,,\nB,,,,,0.5,0.75,30,10")
    assert read_accuracy(path).counts.iloc[:, 3:].to_numpy().tolist() == [
        [9, 2, 1, 8],
        [5, 5, 5, 15],
    ]
    assert list(read_accuracy(path, where=["derived = no"]).counts["study"]) == ["A"]
