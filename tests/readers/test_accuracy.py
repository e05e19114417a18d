import pytest

from nmaplug import read_accuracy
from tests.readers.tables import BINARY, notes, refusal

HEADER = "study,test,threshold,tp,fp,fn,tn\n"


@pytest.mark.parametrize(
    ("test", "threshold", "expected"),
    [
        ("MMSE<25", "", ("MMSE", 25, "<")),
        ("MMSE <25/30", "25", ("MMSE", 25, "<")),
        ("FeNO (≥ 30 ppb)", "", ("FeNO", 30, ">=")),
        ("T-score ≤ −2.5", "", ("T-score", -2.5, "<=")),
        ("PSA", '">4,5 ng/ml"', ("PSA", 4.5, ">")),
        ("IQCODE-16", "3.6", ("IQCODE-16", 3.6, None)),
    ],
)
def test_thresholds_in_labels_and_columns(test, threshold, expected, file):
    data = read_accuracy(file(f"{HEADER}S,{test},{threshold},9,2,1,8"))
    name, value = data.counts.loc[0, ["test", "threshold"]]
    assert (name, value, data.signs.get(name)) == expected


def test_one_unnamed_test_with_authors_and_years(file):
    path = file(
        "author,year,TP,FN,FP,TN,cutoff\nLi,2005,9,1,2,8,3\nLi,2001,7,3,2,8,4\nTotal,,16,4,4,16,"
    )
    data = read_accuracy(path, columns={"threshold": ""})
    assert list(data.counts["study"]) == ["Li 2001", "Li 2005"]
    assert set(data.counts["test"]) == {"Index test"}
    assert data.counts["threshold"].isna().all()
    assert list(data.covariates["cutoff"]) == [4, 3]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("S,A,1,9.5,2,1,8", 'line 2, column "tp": 9.5 is not a count'),
        ("S,A,1,9,-2,1,8", "-2 is not a count"),
        ("S,A,high,9,2,1,8", '"high" is not a number'),
        ("S,A,24/25,9,2,1,8", '"24/25" is not a number'),
        ("S,A,1,9,2,1,8\nS,a,1.0,9,2,1,8", "same study, test and threshold as on line 2"),
        ("S,A<1,,9,2,1,8\nT,A>2,,9,2,1,8", '">" here, but "<" earlier'),
        ("S,A>1 mg,,9,2,1,8\nT,A>2 g,,9,2,1,8", "in one unit"),
        ("S,A<1,2,9,2,1,8", "differs from that in the test's name"),
        ("S,A,1,9,2,1,8\nS,,2,9,2,1,8", "The test has no name"),
        ("S,A,1,NR,2,1,8\nT,A,1,9,,1,8", "No study has a whole 2×2 table"),
    ],
)
def test_faults_name_their_cause(rows, cause, file):
    assert cause in str(refusal(file(HEADER + rows), read=read_accuracy))


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("T,A,1,,2,1,8", "a count is missing: T (A, line 3)"),
        ("T,A,1,0,2,0,8", "everyone or no one has the condition: T (A, line 3)"),
        ("T,B>1,,5,2,5,8\nT,B>2,,6,3,4,7", "or the wrong way: T (B, line 4)"),
        ("S,A,2,10,3,0,7\nS,A,3,8,1,2,9", "or the wrong way: S (A, line 4)"),
    ],
)
def test_doubts_are_noted(rows, note, file):
    assert note in notes(read_accuracy(file(f"{HEADER}S,A,1,9,2,1,8\n{rows}")))


def test_row_order_does_not_matter(file):
    rows = ["b,A,10,9,2,1,8\n", "B2,A,9,8,1,2,9\n", "b,A,9,7,1,3,9\n", "a,C,,7,1,3,9\n"]
    first, second = (read_accuracy(file(HEADER + "".join(r))).counts for r in (rows, rows[::-1]))
    assert first.equals(second)
    assert list(first["study"]) == ["a", "b", "b", "B2"]


def test_each_reader_refuses_the_other_kind(file):
    assert "fit_dta()" in str(refusal(file(f"{HEADER}S,A,1,9,2,1,8"), "OR"))
    assert "recognised for tp, fp, fn and tn" in str(refusal(file(BINARY), read=read_accuracy))


def test_a_row_of_totals_is_no_study_but_a_study_may_be_called_total(file):
    text = "id,author,tp,fp,fn,tn\n1,Li,9,2,1,8\n2,Wu,9,2,1,8\nTotal,,18,4,2,16"
    assert list(read_accuracy(file(text)).counts["study"]) == ["Li", "Wu"]
    assert len(read_accuracy(file(f"{HEADER}Li,A,1,9,2,1,8\nTOTAL,A,1,9,2,1,8")).counts) == 2


def test_an_empty_threshold_column_is_no_covariate(file):
    assert list(read_accuracy(file(f"{HEADER}S,A,,9,2,1,8")).covariates) == ["study"]
