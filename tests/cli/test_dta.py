import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.report.command import command_for
from tests.dta import examples
from tests.dta.examples import MMSE_MOCA, QUICK


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def test_the_command_gives_what_python_gives(tmp_path):
    done = run("dta", MMSE_MOCA, "--positive", "Below", "-o", tmp_path)
    assert done.exit_code == 0
    assert str(examples.stroke()) in done.stdout
    accuracy, diagnostics = (
        pd.read_csv(tmp_path / "tables" / f"{name}.csv") for name in ("accuracy", "diagnostics")
    )
    assert list(accuracy)[:7] == [
        "test",
        "threshold",
        "measure",
        "mean",
        "median",
        "lower",
        "upper",
    ]
    assert list(diagnostics) == ["parameter", "rhat", "ess_bulk", "ess_tail"]
    assert accuracy["mean"].to_numpy() == pytest.approx(
        examples.stroke().accuracy["mean"], rel=1e-14
    )


@pytest.mark.parametrize(
    "options",
    [
        {"positive": "below", "prior": "published", "variant": "rho-by-test", "seed": 5},
        {"positive": {"MMSE": "at-or-below"}, "constrained": False, "prevalence": 0.01},
        {"positive": "below", "prior": nm.Priors(-0.5, 4, 3), "miss_weight": [3, 0.5]},
        {"positive": "below", "model": "curve", "at": ["MMSE=26", "MoCA=24.5"]},
    ],
)
def test_the_appendix_command_repeats_the_analysis(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = nm.read_accuracy(shutil.copy(MMSE_MOCA, "my data.csv"), exclude=["Bour 2010"])
    fit = nm.fit_dta(data, **options, **QUICK)
    assert run(*shlex.split(command_for(fit))[1:], "-o", "again").exit_code == 0
    again = nm.load("again")
    assert again.settings == fit.settings
    assert np.array_equal(again.draws, fit.draws)


def test_no_convergence_exits_with_1_and_still_saves(tmp_path):
    done = run("dta", MMSE_MOCA, "--positive", "below", "--max-iterations", 100, "-o", tmp_path)
    assert done.exit_code == 1
    assert "NOT CONVERGED" in done.stdout
    assert not nm.load(tmp_path).converged


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "below or above the threshold"),
        ("--positive above", "as if it were positive below"),
        ("--positive down", "below, above, at-or-below or at-or-above"),
        ("--positive below --positive MoCA=above", "once for all"),
        ("--positive MoCA=below --positive MoCA=above", "twice for MoCA"),
        ("--positive below --prevalence 20", "A proportion"),
        ("--positive below --logit-sd nan", "prior SD"),
    ],
)
def test_mistakes_exit_with_2(options, message):
    done = run("dta", MMSE_MOCA, *options.split())
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_misfit_is_a_warning(tmp_path):
    examples.own_cutoffs().to_csv(path := tmp_path / "own.csv", index=False)
    options = "--positive above --prior published --draws 500"
    done = run("dta", path, *options.split(), "--no-companions")
    assert "Warning: The model does not fit the tables of M" in done.stderr
