"""Messages speak the syntax of the interface in use, and name each cause once."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli.main import main
from tests.paths import SHEETS

OUTCOMES = SHEETS / "several_outcomes.csv"


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


def test_each_interface_gets_its_own_syntax(tmp_path):
    with pytest.raises(nm.InputError, match=re.escape("as in where=['outcome = Nausea'].")):
        nm.read_trials(OUTCOMES, "OR")
    assert "as in --where 'outcome = Nausea'." in run("check", OUTCOMES).output
    (options := tmp_path / "options.json").write_text(json.dumps({"measure": "OR"}))
    from_r = run("check", OUTCOMES, "--options-file", options).output
    assert 'as in where = "outcome = Nausea".' in from_r
    (review := tmp_path / "review.toml").write_text(
        f"data = {json.dumps(str(OUTCOMES))}\n[[outcome]]\nname = 'A'\nmeasure = 'OR'\nbetter = "
        "'lower'"
    )
    assert 'as in where = ["outcome = Nausea"].' in run("review", review).output


@pytest.mark.parametrize(
    ("name", "flag"),
    [
        ("several_outcomes.csv", "--where"),
        ("many_effects.csv", "--where"),
        ("multiarm_gap.csv", "--tolerance"),
        ("same_label_two_studies.csv", "--namesakes"),
        ("test_column_unrecognised.csv", "--column"),
    ],
)
def test_advice_works_as_it_is_written(name, flag):
    asked = run("check", SHEETS / name)
    assert asked.exit_code == 2
    advice = shlex.split(re.search(rf"{flag} ('.*?'|\S+?(?=\.\s))", asked.output)[0])
    direction = ["--positive", "below"] * name.startswith("test")
    assert "No problems found" in run("check", SHEETS / name, *advice, *direction).output


def test_one_cause_is_reported_once_with_its_lines(tmp_path):
    rows = "".join(f"S{k},A,12*,9\nS{k},B,2,9\n" for k in range(4))
    (path := tmp_path / "data.csv").write_text(f"study,treatment,events,n\n{rows}")
    said = run("check", path).output
    assert said.count("is not a number") == 1
    assert "line 2," in said
    assert "Likewise on lines 4, 6 and 8." in said


def test_check_says_what_it_understood():
    said = run("check", SHEETS / "star_missing.csv").output
    assert "Alder: the odds are higher with Axolin than with Placebo (OR 2.15, 95% CI 1.14" in said
    assert "missing: Birch (Placebo, line 4)" in said
    said = run("check", SHEETS / "dta_sens_spec.csv", "--positive", "above").output
    assert (
        "MarkerA at 10 is positive in 40 of 50 people with the condition, and in 30 of 100" in said
    )


@pytest.mark.parametrize("path", sorted(SHEETS.iterdir()), ids=lambda path: path.name)
def test_what_passes_check_also_runs(path):
    checked = run("check", path)
    assert checked.exit_code in (0, 2)
    if "two-by-two" in checked.output and checked.exit_code == 0:
        assert run("dta", path, "--no-companions").exit_code == 0
    elif checked.exit_code == 0:
        measure = re.search(r"\((\w+) \S+, 95% CI", checked.output)[1]
        options = ["--measure", measure, "--better", "lower", "--engine", "native"]
        assert run("network", path, *options).exit_code == 0
