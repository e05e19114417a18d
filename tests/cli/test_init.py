import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from nmaplug import InputError, read_trials
from nmaplug.cli import main
from nmaplug.review.planning import plan_review
from nmaplug.spec.review import ReviewFile
from tests.paths import SHARED
from tests.readers.tables import assert_same, long_table, sheet_xml, wide_table, write_workbook

COUNTS = long_table(1, "OR", studies=8).drop(columns="age")
RNG = np.random.default_rng(0)
NAUSEA = RNG.binomial(COUNTS["n"] - 3, 0.2)
MEAN, SD = RNG.uniform(2, 9, (2, len(COUNTS))).round(2)
LABELS = COUNTS[["study", "treatment"]]
TABLES = pd.DataFrame(
    {"study": list("STU"), "tp": [40, 30, 25], "fp": 10, "fn": [9, 8, 5], "tn": 90}
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def draft(data, *words):
    """The content of the draft for a data frame or a file."""
    if isinstance(data, pd.DataFrame):
        data.to_csv("sheet.csv", index=False)
        data = "sheet.csv"
    result = run("init", str(data), *words)
    assert result.exit_code == 0, result.output
    return tomllib.loads(Path("review.toml").read_text("utf-8"))


def planned(uncomment="better"):
    """The data of each analysis, once the user has removed the # from some lines."""
    path = Path("review.toml")
    path.write_text(re.sub(rf"(?m)^# (?={uncomment})", "", path.read_text("utf-8")), "utf-8")
    jobs = plan_review(ReviewFile(path))
    return {(j.question, j.request.name): getattr(j.plan, "trials", j.plan) for j in jobs}


def assert_holds(trials, table, measure):
    assert_same(trials, read_trials(table, measure), ["contrasts"])


def test_the_example_runs():
    result = run("init")
    assert result.output.endswith("nmaplug review review.toml -o results\n")
    text = Path("review.toml").read_text("utf-8")
    Path("review.toml").write_text('engine = "native"\n' + text, "utf-8")
    assert run("review", "review.toml", "-o", "results").exit_code == 0
    effects = pd.read_csv("results/tables/effects.csv")
    assert set(effects["outcome"]) == {"Response", "Pain", "Dropout"}
    assert set(effects["analysis"]) == {"main", "Without high risk of bias"}


@pytest.mark.parametrize(
    ("words", "taken"),
    [([], "review.toml"), ([], "example_trials.csv"), (["sheet.csv"], "review.toml")],
)
def test_nothing_is_overwritten(words, taken):
    COUNTS.to_csv("sheet.csv")
    Path(taken).write_text("mine")
    result = run("init", *words)
    assert (result.exit_code, Path(taken).read_text()) == (2, "mine")
    assert {path.name for path in Path().iterdir()} == {"sheet.csv", taken}


@pytest.mark.parametrize("layout", [pd.DataFrame, wide_table])
def test_outcomes_in_columns(layout):
    assessed = COUNTS["n"] - 3
    table = COUNTS.rename(columns={"events": "pasi90_"}).assign(
        rAE=NAUSEA, nAE=assessed, pain_mean=MEAN, pain_sd=SD, se=SD, female=NAUSEA
    )
    content = draft(layout(table))
    assert [section["measure"] for section in content["outcome"]] == ["OR", "OR", "MD"]
    assert content["outcome"][2]["columns"] == {"mean": "pain_mean", "sd": "pain_sd", "se": ""}
    pasi, adverse, pain = planned().values()
    assert_holds(pasi, COUNTS, "OR")
    assert_holds(adverse, LABELS.assign(events=NAUSEA, n=assessed), "OR")
    assert_holds(pain, LABELS.assign(mean=MEAN, sd=SD, n=COUNTS["n"]), "MD")


def test_what_only_the_user_knows_is_left_open():
    (section,) = draft(COUNTS)["outcome"]
    assert section == {"name": "Outcome", "measure": "OR"}
    result = run("review", "review.toml")
    assert result.exit_code == 2
    assert 'key "better"' in result.output


def test_outcomes_and_visits_in_rows_are_never_pooled():
    later, pain = (
        COUNTS.assign(events=NAUSEA),
        COUNTS.drop(columns="events").assign(mean=MEAN, sd=SD),
    )
    table = pd.concat(
        [
            COUNTS.assign(week=6, Outcome="Response"),
            later.assign(week=12, Outcome="response "),
            pain.assign(week=pd.factorize(COUNTS["study"])[0] + 4, Outcome="Pain"),
        ]
    )
    draft(table, "--merge-arms")
    trials = planned()
    assert [name for name, _ in trials] == ["Response, week 6", "Response, week 12", "Pain"]
    for found, given, measure in zip(
        trials.values(), [COUNTS, later, pain], ["OR", "OR", "MD"], strict=True
    ):
        assert_holds(found, given, measure)


@pytest.mark.parametrize(
    "label",
    [
        "a, b",
        "HbA1c <7% # = ok",
        '"quoted"',
        'it\'s "so", é',
        'x"\n[[accuracy]]\n',
        ">= 5\\",
        "疼痛",
    ],
)
def test_users_text_stays_text(label):
    table = pd.concat([COUNTS.assign(outcome=label), COUNTS.assign(outcome="a", events=NAUSEA)])
    content = draft(table.assign(**{f"note {label}": "x"}))
    assert content.keys() == {"data", "outcome"}
    first, _ = planned().values()
    assert_holds(first, COUNTS, "OR")


def test_each_sheet_of_a_workbook_is_drafted():
    rates = LABELS.assign(events=NAUSEA, person_years=50 * MEAN)
    frames = {
        "Notes": pd.DataFrame({"About": ["Extracted twice"]}),
        "Response": COUNTS.replace({"A": "placebo"}).assign(
            rob=np.where(COUNTS["study"] == "Study 7", "High risk", "Low risk")
        ),
        "Falls": rates,
        "Screening": TABLES,
    }
    sheets = {name: sheet_xml([[*f], *f.to_numpy().tolist()]) for name, f in frames.items()}
    assert draft(write_workbook(Path("book.xlsx"), sheets)) == {
        "data": "book.xlsx",
        "outcome": [
            {"name": "Response", "sheet": "Response", "measure": "OR", "reference": "placebo"},
            {"name": "Falls", "sheet": "Falls", "measure": "IRR"},
        ],
        "accuracy": [{"name": "Screening", "sheet": "Screening"}],
        "sensitivity": [
            {
                "name": "Without high risk of bias",
                "where": ["rob != High risk"],
                "outcomes": ["Response"],
            }
        ],
    }
    assert len(planned()["Response", "Without high risk of bias"].studies) == 7
    assert 'Passed over: book.xlsx, sheet "Notes"' in Path("review.toml").read_text("utf-8")


def test_an_effect_has_the_measure_that_its_name_states():
    pairs = pd.DataFrame({"study": list("STU"), "treat1": "A", "treat2": list("BCB")})
    table = pairs.assign(logHR_os=0.1, se_os=0.2, TE_pfs=0.3, seTE_pfs=0.4)
    assert [section.get("measure") for section in draft(table)["outcome"]] == ["HR", None]
    with pytest.raises(InputError, match=r'"pfs".*Choose the effect measure'):
        planned()


@pytest.mark.parametrize(
    ("levels", "where"),
    [
        (["low", "Serious", "critical"], ["rob != critical", "rob != Serious"]),
        (["Low", "Some concerns", "Low"], ["rob = Low"]),
        ([1, 2, 3], None),
    ],
)
def test_the_risk_of_bias_gives_a_sensitivity_analysis(levels, where):
    rob = np.array(levels)[pd.factorize(COUNTS["study"])[0] % 3]
    assert draft(COUNTS.assign(rob=rob)).get("sensitivity", [{}])[0].get("where") == where
    assert where or '# where = ["rob != 3"]' in Path("review.toml").read_text("utf-8")


def test_reading_options_carry_into_the_file():
    table = COUNTS.rename(columns={"treatment": "group"}).assign(nausea=NAUSEA, diabetic=NAUSEA + 1)
    flags = ["--column", "treatment=group", "--merge", "E", "Control", "--measure", "RR"]
    content = draft(table, *flags, "--where", "study != Study 7", "--characteristics", "diabetic")
    assert [section["reference"] for section in content["outcome"]] == ["Control"] * 2
    for trials in planned().values():
        assert (len(trials.studies), trials.measure.code) == (7, "RR")
        assert list(trials.covariates) == ["study", "diabetic"]


def test_the_sheet_is_named_from_the_review_file():
    Path("data").mkdir()
    COUNTS.to_csv("data/my sheet.csv")
    assert run("init", "data/my sheet.csv", "-o", "plans/first.toml").exit_code == 0
    assert 'data = "../data/my sheet.csv"' in Path("plans/first.toml").read_text("utf-8")


def test_faults_in_the_data_are_told_in_the_draft():
    draft(COUNTS.assign(events=COUNTS["events"].mask(COUNTS.index == 2, 999)))
    assert "# To mend: sheet.csv, line 4" in Path("review.toml").read_text("utf-8")


@pytest.mark.parametrize(
    ("table", "words", "text"),
    [
        (COUNTS.rename(columns={"treatment": "group"}), [], '--column treatment=NAME.*"group"'),
        (COUNTS.rename(columns={"study": "paper"}), [], '--column study=NAME.*"paper"'),
        (LABELS.assign(x=MEAN), [], 'No outcome was recognised.*--column events=NAME.*"x"'),
        (COUNTS, ["--measure", "MD"], "No outcome can have the measure MD"),
        (COUNTS, ["--column", "events=evnts"], 'Did you mean "events"'),
    ],
)
def test_a_sheet_that_cannot_be_drafted_gets_advice(table, words, text):
    table.to_csv("sheet.csv", index=False)
    result = run("init", "sheet.csv", *words)
    assert result.exit_code == 2
    assert re.search(text, result.output)
    assert not Path("review.toml").exists()


@pytest.mark.shared
def test_a_public_sheet_of_four_outcomes():
    content = draft(SHARED / "files" / "nmastudio_long.csv")
    assert [section["name"] for section in content["outcome"]] == ["PASI90", "AE", "SAE", "dlqi"]
    assert len(planned()) == 8


def test_a_named_denominator_is_no_outcome():
    table = COUNTS.rename(columns={"events": "xi", "n": "ni"})
    assert [section["name"] for section in draft(table, "--column", "n=ni")["outcome"]] == ["xi"]
