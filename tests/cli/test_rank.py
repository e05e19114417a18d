import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.datasets import example_path
from tests.paths import CASES

TRIALS = example_path("simulated_trials")
USUAL = ["--measure", "OR", "--engine", "native", "--mcid", "1.2", "--better", "higher"]


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def test_the_command_gives_what_python_gives(tmp_path):
    options = "--roe 0.8 1.3 --better Lower --rule relaxed --multiarm adjusted --pseudo 1 --seed 7"
    done = run(
        "rank",
        TRIALS,
        *USUAL[:4],
        *options.split(),
        *("--evidence", "study"),
        "--estimator",
        "reml",
        "--by",
        "age, rob",
        "-o",
        tmp_path,
    )
    network = nm.fit_network(nm.read_trials(TRIALS, "OR"), engine="native", estimator="REML")
    criterion = nm.Criterion(roe=(0.8, 1.3), better="lower", rule="relaxed")
    expected = nm.rank(network, criterion, evidence="study", multiarm="adjusted", pseudo=1, seed=7)
    saved = nm.load(tmp_path)
    assert done.exit_code == 0
    assert str(saved) in done.stdout
    pd.testing.assert_frame_equal(saved.abilities, expected.abilities)
    pd.testing.assert_frame_equal(saved.metrics, expected.metrics)
    pd.testing.assert_frame_equal(
        saved.tree.instability, nm.partition(expected, ["age", "rob"]).instability
    )


def test_the_summary_names_the_engine_and_says_how_firm_the_leader_is():
    said = run("rank", TRIALS, *USUAL).stdout
    assert f"native engine, version {nm.__version__}" in said
    assert "The leader is Axolin. First place" in said
    assert "holds for MCIDs from 1 to" in said


def test_no_hierarchy_is_a_finding_not_a_failure():
    done = run("rank", CASES / "16_all_ties.csv", *USUAL)
    assert done.exit_code == 0
    assert "There is no hierarchy" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([TRIALS, *USUAL[:6]], "--better"),
        ([TRIALS, *USUAL[:4], "--better", "lower"], "--mcid"),
        ([CASES / "04_disconnected.csv", *USUAL], "Corvane"),
        ([TRIALS, *USUAL, "--by", "height"], "age and rob"),
        ([TRIALS, *USUAL, "--report", "odt"], "docx"),
        ([TRIALS, *USUAL, "-o", TRIALS / "result"], "Cannot write"),
    ],
)
def test_a_users_mistake_exits_with_2_and_a_message(words, message):
    done = run("rank", *words)
    assert done.exit_code == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    "code",
    ["import nmaplug", "from nmaplug.cli import main; main(['--help'], standalone_mode=False)"],
)
def test_start_up_loads_nothing_heavy(code):
    check = (
        "; import sys; print(sorted({'numba', 'matplotlib', 'rpy2', 'pandas'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code + check], text=True).endswith("[]\n")


def test_doctor_says_how_to_get_what_is_missing(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "rpy2", None)
    missing = [line for line in run("doctor").stdout.splitlines() if line.startswith("missing")]
    assert "install.packages" in missing[0]
    assert "quarto.org" in missing[1]
