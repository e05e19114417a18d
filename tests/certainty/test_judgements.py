"""The authors' own judgements, from the form to a rerun."""

import shutil

import pandas as pd
import pytest

import nmaplug as nm
from nmaplug import datasets
from tests.paths import SHARED

HEADER = "treatment1,treatment2,domain,judgement,reason\n"
REVIEW = """
data = "example_trials.csv"
engine = "native"
robustness = false
measure = "OR"
mcid = 1.25
{}
[[outcome]]
name = "Response"
columns = {{ events = "responders" }}
better = "higher"
[[outcome]]
name = "Dropout"
columns = {{ events = "dropouts" }}
better = "lower"
[[sensitivity]]
name = "Recent"
where = ["year > 2005"]
"""


@pytest.fixture
def run(tmp_path):
    shutil.copy(datasets.EXAMPLE_SHEET, tmp_path)

    def review(top=""):
        (tmp_path / "review.toml").write_text(REVIEW.format(top))
        return nm.run_review(tmp_path / "review.toml", progress=False)

    return review


def single(path):
    trials = nm.read_trials(datasets.EXAMPLE_SHEET, "OR", columns={"events": "responders"})
    return nm.rank(
        trials, nm.Criterion(mcid=1.25, better="higher"), judgements=path, robustness=False
    )


def cell(ranking, domain):
    rows = ranking.certainty.reasons.set_index(["treatment1", "treatment2", "domain"])
    return rows.loc["Axolin", "Placebo", domain]


def test_entries_survive_a_rerun_and_are_flagged_when_the_evidence_changes(run, tmp_path):
    path = nm.save(run(), tmp_path / "out") / "judgements.csv"
    form = pd.read_csv(path, dtype=str)
    form.loc[0, ["judgement", "reason"]] = "No concerns", "Registries were searched."
    form.loc[1, ["judgement", "reason"]] = "major", "=Unblinded."
    form.loc[4, "judgement"] = "confirm"
    form.loc[7, ["judgement", "reason"]] = "Low", "On balance."
    form.to_csv(path, index=False, sep=";")
    written = path.read_bytes()
    with pytest.warns(nm.NmaplugWarning, match="was not used"):
        nm.save(run(), tmp_path / "out")

    review = run('judgements = "out/judgements.csv"')
    main = nm.load(nm.save(review, tmp_path / "out"))["Response"]
    statuses = [
        cell(main, d)["status"] for d in ("reporting", "bias", "imprecision", "incoherence")
    ]
    assert statuses == ["changed", "changed", "confirmed", "draft"]
    assert cell(main, "bias")["reason"] == "=Unblinded."
    assert cell(main, "rating")["draft"] == "at most low"
    rated = main.certainty.against("Placebo")
    assert rated.loc["Axolin", ["rating", "draft"]].tolist() == ["low", False]
    assert (set(rated["reporting"]), rated["draft"].sum()) == ({"none"}, 3)
    for other in (review["Dropout"], review["Response", "Recent"]):
        assert set(other.certainty.reasons["status"]) == {"draft"}
    carried = run('judgements = "out/judgements.new-1.csv"')["Response"].certainty
    pd.testing.assert_frame_equal(carried.reasons, main.certainty.reasons)

    review = run('judgements = "out/judgements.csv"\nexclude = ["Trial 01"]')
    later = review["Response"]
    assert cell(later, "bias")[["judgement", "status"]].tolist() == ["major", "outdated"]
    assert later.certainty.ratings["draft"].all()
    assert "evidence that has changed" in str(later)
    nm.save(review, tmp_path / "out")
    assert pd.read_csv(tmp_path / "out" / "judgements.new-1.csv")["evidence_now"].count() == 4
    assert path.read_bytes() == written


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("Axolin,Plazebo,bias,some,", 'no treatment "Plazebo". Did you mean "Placebo"'),
        ("Axolin,axolin,bias,some,", "no comparison of Axolin with axolin"),
        ("Axolin,Placebo,luck,some,", 'no domain "luck"'),
        ("Axolin,Placebo,bias,low,", "Write none, some, major"),
        ("Axolin,Placebo,rating,some,", "Write high, moderate"),
        ("Axolin,Placebo,bias,,Unblinded", "A reason has no judgement"),
        ("Axolin,Placebo,bias,some,\nPlacebo,Axolin,bias,none,", "line 3: An earlier row"),
    ],
)
def test_faulty_entries_are_refused(rows, words, tmp_path):
    (path := tmp_path / "own.csv").write_text(HEADER + rows)
    with pytest.raises(nm.InputError, match=words):
        single(path)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{HEADER}Axolin,Placebo,bias,some,", "name no outcome"),
        (f"outcome,{HEADER}Respons,Axolin,Placebo,bias,some,", 'Did you mean "Response"'),
    ],
)
def test_in_a_review_every_entry_is_for_one_outcome(text, words, run, tmp_path):
    (tmp_path / "own.csv").write_text(text)
    with pytest.raises(nm.InputError, match=words):
        run('judgements = "own.csv"')


def test_a_change_with_no_reason_is_noted(tmp_path):
    (path := tmp_path / "own.csv").write_text(f"{HEADER}placebo,Axolin,Within-study bias,major,")
    assert "give no reason: Axolin v Placebo (bias)" in str(single(path))


@pytest.mark.shared
def test_cinemas_report_is_read_as_judgements():
    columns, path = {"events": "rPASI90", "n": "nPASI90"}, SHARED / "files" / "cinema_report.csv"
    trials = nm.read_trials(SHARED / "files" / "nmastudio_long.csv", "RR", columns=columns)
    rule = nm.Criterion(mcid=1.25, better="higher")
    certainty = nm.rank(trials, rule, judgements=path, robustness=False).certainty
    ratings = certainty.ratings.set_index(
        certainty.ratings[["treatment1", "treatment2"]].apply(frozenset, axis=1)
    )
    report = pd.read_csv(path)
    found = ratings.loc[[frozenset(pair.split(":")) for pair in report["Comparison"]]]
    assert found["rating"].tolist() == report["Confidence rating"].str.lower().tolist()
    concerns = report["Imprecision"].map(
        {"No concerns": "none", "Some concerns": "some", "Major concerns": "major"}
    )
    assert found["imprecision"].tolist() == concerns.tolist()
    assert not found["draft"].all()
