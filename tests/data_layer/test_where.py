import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nmaplug as nm
from nmaplug.datasets import example_path
from validation.simulate import random_arms

ARMS = random_arms(1, 4, 30, multiarm=0.4)


def wide(arms):
    numbered = arms.assign(arm=arms.groupby("study").cumcount() + 1)
    rows = numbered.pivot(index=["study", "age", "rob"], columns="arm")
    rows.columns = [f"{name}{arm}" for name, arm in rows.columns]
    return rows.reset_index()


def pairs(arms):
    contrasts = nm.read_trials(arms, "OR").contrasts.rename(columns={"effect": "TE", "se": "seTE"})
    return contrasts.merge(arms[["study", "age", "rob"]].drop_duplicates())


def said(trials):
    return " ".join(note.text for note in trials.notes)


@pytest.mark.parametrize("layout", [pd.DataFrame, wide, pairs])
@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("rob != high", "rob != 'high'"),
        ("ROB == Low, 'moderate'", "rob != 'high'"),
        (["age>=40", "age ≤ 75,5"], "40 <= age <= 75.5"),
        ("treatment != t002", "treatment != 'T002'"),
        ("study != S00020, S00021", "study not in ['S00020', 'S00021']"),
    ],
)
def test_a_condition_equals_deleting_the_rows(layout, where, query):
    chosen = nm.read_trials(layout(ARMS), "OR", where=where)
    expected = nm.read_trials(ARMS.query(query), "OR")
    assert len(chosen.contrasts) < len(nm.read_trials(ARMS, "OR").contrasts)
    pd.testing.assert_frame_equal(chosen.contrasts, expected.contrasts)
    pd.testing.assert_frame_equal(chosen.covariates, expected.covariates)


@given(st.integers(0, 1000))
def test_other_outcomes_rows_change_nothing_even_if_faulty(seed):
    other = ARMS.sample(40, random_state=seed).assign(outcome="pain", events="see text", age=np.nan)
    sheet = pd.concat([ARMS.assign(outcome="Cure"), other]).sample(frac=1, random_state=seed)
    chosen = nm.read_trials(sheet, "OR", where="outcome = cure")
    assert chosen.contrasts.equals(nm.read_trials(ARMS, "OR").contrasts)


def test_a_fault_in_a_row_that_is_used_is_still_reported():
    sheet = pd.concat([ARMS.assign(outcome="a"), ARMS.assign(outcome="b", events="x")])
    with pytest.raises(nm.InputError, match='"x" is not a number'):
        nm.read_trials(sheet, "OR", where="outcome = b")


def test_rows_with_no_value_meet_no_condition_and_are_counted():
    sheet = ARMS.assign(rob=ARMS["rob"].mask(ARMS["study"] == "S00010", "NR"))
    trials = nm.read_trials(sheet, "OR", where="rob != high")
    count = (ARMS["study"] == "S00010").sum()
    assert f'no value for "rob != high": {count} rows, making up the whole of S00010.' in said(
        trials
    )
    assert "S00010" not in trials.studies


def test_a_value_on_a_studys_first_row_serves_all_its_rows():
    sheet = pd.concat([ARMS.assign(outcome="a"), ARMS.assign(outcome="b")], ignore_index=True)
    sheet.loc[sheet["study"].duplicated(), ["rob", "age"]] = np.nan
    chosen = nm.read_trials(sheet, "OR", where=["outcome = b", "rob != high"])
    expected = nm.read_trials(ARMS.query("rob != 'high'"), "OR")
    assert chosen.contrasts.equals(expected.contrasts)
    assert chosen.covariates.drop(columns="outcome").equals(expected.covariates)


@pytest.mark.parametrize(
    ("cells", "where"),
    [
        (["8", "12.0"], "x = 12"),
        (["8 weeks", "12 Weeks"], "x > 10"),
        (["pain", "pain, severe"], "x = pain, severe"),
        (["pain", "pain, severe"], 'x = "pain, severe", "PAIN, severe"'),
        (["<5", ">=5"], "x = >=5"),
        (["a", "__import__('os').getpid()"], "x = __import__('os').getpid()"),
    ],
)
def test_values_are_matched_as_users_mean_them(cells, where):
    is_second = ARMS["study"] < "S00020"
    sheet = ARMS.assign(x=np.where(is_second, cells[1], cells[0]))
    assert len(nm.read_trials(sheet, "OR", where=where).studies) == 20


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("rob != hihg", 'no row has the value "hihg". Did you mean "high"'),
        ("rob = low, nil", 'no row has the value "nil"'),
        ("rob != NA", "is a missing value"),
        ("bob = low", 'no column "bob". Did you mean "rob"'),
        ("rob < 2", "holds no numbers"),
        ("age < old", "followed by a number"),
        ("weeks <= 12", r"row 1.*needs a number here"),
        ("age > 500", "No study is left"),
        ("age", "is not a condition"),
        ("rob = low and age < 50", "no row has the value"),
    ],
)
def test_a_doubtful_condition_is_refused(where, message):
    sheet = ARMS.assign(weeks=["8-12", *["8"] * (len(ARMS) - 1)])
    with pytest.raises(nm.InputError, match=message):
        nm.read_trials(sheet, "OR", where=where)


def test_two_by_two_tables_take_conditions_on_what_their_labels_say():
    rows = pd.read_csv(example_path("mmse_moca"))
    labelled = rows.assign(test=rows["test"] + "<" + rows.pop("threshold").astype(str))
    counts = nm.read_accuracy(labelled, where=["test = MMSE", "threshold > 25"]).counts
    assert (len(counts), set(counts["threshold"])) == (5, {27})


def test_a_number_that_differs_between_a_studys_tables_is_kept_by_table():
    rows = pd.read_csv(example_path("mmse_moca"))
    data = nm.read_accuracy(rows.assign(minutes=rows["test"].map({"MMSE": 7, "MoCA": 12})))
    expected = data.counts["test"].map({"MMSE": 7, "MoCA": 12})
    assert data.table_covariates["minutes"].tolist() == expected.tolist()
    assert "minutes" not in data.covariates


def test_a_stem_names_the_column_of_every_arm():
    sheet = wide(ARMS).rename(columns=lambda name: name.replace("events", "Resp."))
    sheet = sheet.assign(r1=1, r2=2, r3=3, r4=4)
    expected = nm.read_trials(ARMS, "OR").contrasts
    assert nm.read_trials(sheet, "OR", columns={"events": "resp"}).contrasts.equals(expected)
    with pytest.raises(nm.InputError, match="recognised for events3"):
        nm.read_trials(sheet.drop(columns="Resp.3"), "OR", columns={"events": "resp"})


def test_an_id_tells_apart_rows_that_share_a_name_and_no_treatment():
    header = ["id", "study", "t1", "r1", "n1", "t2", "r2", "n2"]
    rows = [(1, "Alder", "A", 5, 50, "B", 9, 50), (2, "Birch", "B", 7, 50, "C", 9, 50)]
    apart = pd.DataFrame([*rows, (3, "Alder", "C", 5, 40, "D", 8, 40)], columns=header)
    assert nm.read_trials(apart, "OR").studies == ("Alder (1)", "Alder (3)", "Birch")
    another_outcome = pd.DataFrame([*rows, (3, "Alder", "A", 2, 48, "B", 3, 47)], columns=header)
    with pytest.raises(nm.InputError, match="Alder"):
        nm.read_trials(another_outcome, "OR")
