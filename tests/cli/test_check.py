import click
import pytest
from click.testing import CliRunner

from nmaplug import read_trials
from nmaplug.cli import main
from nmaplug.cli.options import FILE, with_options
from nmaplug.spec.options import TrialReading
from nmaplug.spec.words import option_words
from tests.paths import CASES


def check(number, *words):
    path = next(CASES.glob(f"{number:02}_*.csv"))
    return CliRunner().invoke(main, ["check", str(path), *words])


@pytest.mark.parametrize(
    ("number", "words", "status", "text"),
    [
        (1, [], 2, "Likewise on line 9."),
        (2, [], 0, "Checked as OR. An analysis will need --measure OR"),
        (3, ["--measure", "rd"], 0, "5 studies"),
        (4, ["--component", "Corvane"], 0, "No problems found."),
        (5, ["--merge-arms"], 0, "43/120"),
        (8, [], 0, "rounding"),
        (11, [], 0, "hazard ratio"),
        (
            19,
            ["--exclude", "Birch 2013", "--positive", "below"],
            0,
            "Excluded on request: Birch 2013.",
        ),
        (19, ["--measure", "OR"], 2, "--measure does not apply"),
        (2, ["--column", "events"], 2, "Write --column ROLE=NAME"),
        (2, ["--merge", "A", "B", "--merge", "A", "C"], 2, "given twice for A"),
    ],
)
def test_check(number, words, status, text):
    result = check(number, *words)
    assert (result.exit_code, text in result.output) == (status, True), result.output


def test_check_finds_the_measure_that_reported_effects_have(tmp_path):
    rows = (
        "study,t1,t2,TE,seTE,r1,n1,r2,n2\nS,A,B,0.693,0.3,20,50,10,50\nT,A,B,1.099,0.3,30,50,10,50"
    )
    (tmp_path / "pairs.csv").write_text(rows)
    assert (
        "Checked as RR" in CliRunner().invoke(main, ["check", str(tmp_path / "pairs.csv")]).output
    )


def test_the_recorded_options_reproduce_the_reading():
    @click.command()
    @FILE
    @with_options(TrialReading)
    def read(file, values):
        again.append(read_trials(file, "OR", **values))

    again, path = [], CASES / "07_awkward_labels.csv"
    trials = read_trials(
        path,
        "OR",
        columns={"study": "study", "year": ""},
        exclude=["Cedar 2015"],
        merge={"A:B + C": '-x="y"'},
        where=["n > 1", "study != Cedar 2015"],
        merge_arms=True,
        component="NA",
        order=["β-blocker, 5 mg | *bid*", '-x="y"'],
        decimal="point",
        encoding="utf-8",
    )
    read([str(path), *option_words(trials.source.options)], standalone_mode=False)
    assert again[0].source == trials.source
    assert again[0].contrasts.equals(trials.contrasts)
