"""Which columns mean what, and when the user is asked."""

import numpy as np
import pandas as pd
import pytest

from nmaplug import read_trials
from tests.readers.tables import (
    BINARY,
    assert_same,
    baseline_table,
    long_table,
    notes,
    pair_table,
    refusal,
    wide_table,
)

MEANS = long_table(3, "MD")
FROM_MEANS = read_trials(MEANS, "MD")
PAIRS = pd.DataFrame({"study": ["S", "T"], "treat1": ["A", "B"], "treat2": "P"})


def test_the_measure_is_never_guessed(file):
    assert "OR, RR or RD" in str(refusal(file(BINARY)))
    assert "give OR, RR or RD, but the measure is MD" in str(refusal(file(BINARY), "MD"))
    assert "measure must be" in str(refusal(file(BINARY), "odds"))
    assert read_trials(long_table(1, "IRR")).measure.code == "IRR"


def test_the_measure_chooses_among_outcomes():
    both = MEANS.assign(events=10)
    assert_same(read_trials(both, "MD"), FROM_MEANS, ["contrasts", "arms"])
    assert list(read_trials(both, "RD").arms) == ["study", "treatment", "events", "n"]


def test_unknown_columns_are_asked_for(file):
    path = file(BINARY.replace("events", "Cured"))
    message = str(refusal(path, "OR"))
    assert "columns={'events': 'NAME'}" in message
    assert '"Cured"' in message
    assert 'Did you mean "Cured"?' in str(refusal(path, "OR", columns={"events": "Curd"}))
    assert 'no role "cured"' in str(refusal(path, "OR", columns={"cured": "events"}))
    trials = read_trials(path, "OR", columns={"Events": "cured"})
    assert 'events = "Cured"' in notes(trials)
    assert trials.source.options == {"columns": {"Events": "cured"}}


def test_two_columns_for_one_role_are_asked_about():
    table = MEANS.assign(total=MEANS["n"] + 5)
    assert '"n" and "total" could each hold the role n' in str(refusal(table, "MD"))
    assert_same(read_trials(table, "MD", columns={"n": "n"}), FROM_MEANS)


def test_a_chosen_column_is_never_ignored():
    assert "has no place" in str(refusal(MEANS, "MD", columns={"variance": "age"}))


def test_percentages_are_not_events(file):
    assert "between 0 and 100%" in str(refusal(file(BINARY.replace("events", "Events %")), "OR"))


def test_sd_or_se_is_never_guessed():
    errors = MEANS.assign(sd=MEANS["sd"] / MEANS["n"] ** 0.5).rename(columns={"sd": "SD/SE"})
    assert "sd (or se, for a standard error)" in str(refusal(errors, "MD"))
    for measure in ("MD", "SMD", "ROM"):
        found = read_trials(errors, measure, columns={"se": "SD/SE"})
        assert_same(found, read_trials(MEANS, measure), exact=False)


def test_errors_without_sizes_give_no_smd():
    errors = MEANS.assign(se=MEANS["sd"] / MEANS["n"] ** 0.5).drop(columns=["sd", "n"])
    trials = read_trials(errors, "MD")
    assert_same(trials, FROM_MEANS, ["contrasts"], exact=False)
    assert not trials.from_arms
    assert "give MD or ROM" in str(refusal(errors, "SMD"))


def test_an_se_fills_in_for_a_missing_sd():
    mixed = MEANS.copy()
    mixed.loc[0, ["se", "sd"]] = MEANS["sd"][0] / MEANS["n"][0] ** 0.5, np.nan
    trials = read_trials(mixed, "MD")
    assert_same(trials, FROM_MEANS, exact=False)
    assert "computed from the standard error" in notes(trials)


def test_a_ratio_or_its_logarithm_is_never_guessed():
    table = PAIRS.assign(estimate=[0.5, 0.8], lower=[0.25, 0.4], upper=[1.0, 1.6])
    assert "may hold the hazard ratio or its logarithm" in str(refusal(table, "HR"))
    assert "or its logarithm" in str(refusal(table.assign(lower=0), "HR"))
    as_ratio = read_trials(table, "HR", columns={"ratio": "estimate"})
    assert list(as_ratio.contrasts["effect"]) == pytest.approx(np.log([0.5, 0.8]))
    as_log = read_trials(table, "HR", columns={"effect": "estimate"})
    assert list(as_log.contrasts["effect"]) == [0.5, 0.8]
    logs = table.assign(**np.log(table[["estimate", "lower", "upper"]]))
    assert_same(read_trials(logs, "HR"), as_ratio)
    assert "no value is negative" in notes(read_trials(PAIRS.assign(TE=0.7, seTE=0.2), "HR"))


def test_the_error_of_a_ratio_must_be_known_to_be_of_its_logarithm():
    assert "{'effect_se': 'SE'}" in str(refusal(PAIRS.assign(HR=0.7, SE=0.2)))
    for table in (PAIRS.assign(HR=0.7, selogHR=0.2), PAIRS.assign(lnHR=np.log(0.7), var=0.04)):
        row = read_trials(table).contrasts.iloc[0]
        assert (row["effect"], row["se"]) == pytest.approx((np.log(0.7), 0.2))
    assert "give HR, but the measure is OR" in str(refusal(PAIRS.assign(HR=0.7, seTE=0.2), "OR"))


def test_limits_fill_in_for_a_missing_error():
    table = PAIRS.assign(MD=1.0, se=[0.3, np.nan], lower=[np.nan, 0.02], upper=[np.nan, 1.98])
    table = table.rename(columns={"treat1": "Intervention", "treat2": "Comparator"})
    assert list(read_trials(table).contrasts["se"]) == pytest.approx([0.3, 0.5], abs=1e-4)


def test_effects_against_a_baseline_arm():
    long = baseline_table(MEANS)
    wide = wide_table(long).assign(V=lambda w: w["se1"] ** 2).drop(columns=["diff1", "se1"])
    for table in (long, long[::-1], wide):
        assert_same(read_trials(table, "MD"), FROM_MEANS, ["contrasts", "covariates"], exact=False)
    assert "0 baseline arms, not one" in str(refusal(long.fillna(0), "MD"))


def test_means_with_a_misnamed_first_column_are_not_taken_for_effects():
    table = PAIRS.assign(first=1.0, se1=0.5, y2=2.0, se2=0.5)
    assert "recognised for mean1" in str(refusal(table, "MD"))


def test_arm_sizes_stand_in_for_the_baseline_error():
    equal_spread = MEANS.assign(sd=3.0)
    table = baseline_table(equal_spread)
    trials = read_trials(table.assign(se=table["se"].where(table["diff"].notna())), "MD")
    assert_same(trials, read_trials(equal_spread, "MD"), ["contrasts"], exact=False)
    assert "approximate" in notes(trials)


def test_reported_effects_are_used_and_the_counts_fill_the_arms():
    long = long_table(2, "OR", studies=2, treatments=2)
    trials = read_trials(pair_table(long).assign(TE=[-0.123, 0.456], seTE=0.2), "OR")
    assert list(trials.contrasts["effect"].abs()) == [0.123, 0.456]
    assert_same(trials, read_trials(long, "OR"), ["arms", "covariates"])
    assert not trials.from_arms


def test_the_columns_of_pairwise_come_before_those_it_appends():
    long = long_table(2, "OR").sort_values(["study", "treatment"])
    trials, table = read_trials(long, "OR"), pair_table(long)
    own = {"studlab": "study", "treat1": "treatment1", "treat2": "treatment2"}
    own |= {"event1": "events1", "event2": "events2", "cured1": "events1", "cured2": "events2"}
    table = table.assign(**{name: table[copy] for name, copy in own.items()})
    table = table.assign(TE=trials.contrasts["effect"], seTE=trials.contrasts["se"])
    assert_same(read_trials(table.assign(events1=1, events2=2), "OR"), trials, exact=False)


def test_a_merge_keeps_studies_that_have_only_an_effect():
    long = long_table(2, "OR").sort_values(["study", "treatment"])
    pairs = read_trials(long, "OR").contrasts
    table = pair_table(long).assign(TE=pairs["effect"], seTE=pairs["se"])
    table.loc[table["study"] == "Study 0", ["events1", "events2"]] = np.nan
    assert_same(
        read_trials(table, "OR", merge={"A": "Z"}),
        read_trials(long, "OR", merge={"A": "Z"}),
        ["contrasts"],
    )


def test_effects_that_the_counts_show_to_be_reversed_are_refused():
    long = long_table(2, "OR").sort_values(["study", "treatment"])
    pairs = read_trials(long, "OR").contrasts
    table = pair_table(long).assign(TE=-pairs["effect"], seTE=pairs["se"])
    assert "holds treatment2 against treatment1" in str(refusal(table, "OR"))
    assert_same(
        read_trials(table, "OR", columns={"effect": ""}), read_trials(long, "OR"), ["contrasts"]
    )


def test_a_bugs_array(file):
    text = """# Smoking
        t[,1] t[,2] t[,3]  r[,1] r[,2] r[,3]  n[,1] n[,2] n[,3] na[]  # Study
        1 2 3    9 23 10   140 140 138  3  # Alder, 1996
        2 3 NA  11 12 NA    78  85  NA  2  # Birch
        END
    """
    trials = read_trials(file(text), "OR")
    assert trials.studies == ("Alder, 1996", "Birch")
    assert list(trials.arms["events"]) == [9, 23, 10, 11, 12]
    assert read_trials(file(text.replace("# Birch", "")), "OR").studies == ("Study 1", "Study 2")
    assert "3 arms are announced, but 2" in str(refusal(file(text.replace("2  #", "3 #")), "OR"))


def test_an_identifier_tells_apart_studies_of_one_name():
    long = long_table(1, "OR", studies=2, treatments=2).assign(study="Smith")
    assert read_trials(long.assign(id=[1, 1, 2, 2]), "OR").studies == ("Smith (1)", "Smith (2)")
    for rows_or_arms in ([1, 2, 3, 4], None):
        assert "second arm" in str(refusal(long.assign(id=rows_or_arms), "OR"))
    misspelt = long.assign(study=["Smith", "Smyth", "Li", "Li"], study_id=[1, 1, 2, 2])
    assert 'Study 1 has the names "Smith" and "Smyth"' in str(refusal(misspelt, "OR"))


def test_an_identifier_of_arms_does_not_split_studies(file):
    long = pd.read_csv(file(BINARY)).assign(id=[1, 2] * 3)
    assert read_trials(long, "OR").studies == ("Alder", "Birch", "Cedar")


def test_coded_treatments_are_the_same_with_a_decimal_zero(file):
    text = "study,t1,t2,t3,r1,r2,r3,n1,n2,n3\nS,1,2,3.0,4,5,6,9,9,9\nT,1,3,,4,5,,9,9,"
    assert read_trials(file(text), "OR").treatments == ("1", "2", "3")


def test_rows_are_numbered_only_where_each_must_be_a_study():
    long = long_table(1, "OR")
    assert_same(
        read_trials(wide_table(long).drop(columns="study"), "OR"),
        read_trials(long.replace({f"Study {k}": f"Study {k + 1}" for k in range(6)}), "OR"),
    )
    assert "recognised for study" in str(refusal(pair_table(long).drop(columns="study"), "OR"))


def test_a_year_on_the_first_row_serves_the_whole_study(file):
    text = "author,year,t,r,n\nLi,2001,A,1,9\nLi,,B,2,9\nLi,2005,A,3,9\n,,B,4,9"
    assert read_trials(file(text), "OR").studies == ("Li 2001", "Li 2005")
