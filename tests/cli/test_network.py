import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.datasets import example_path

USUAL = [str(example_path("simulated_trials")), "--measure", "OR", "--engine", "native"]


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


@pytest.mark.parametrize("command", [["network"], ["rank", "--mcid", "1.2"]])
def test_the_summary_shows_effects_against_the_reference(command, tmp_path):
    done = run(*command, *USUAL, "--better", "lower", "--reference", "axolin", "-o", tmp_path)
    estimates = nm.load(tmp_path).estimates.set_index(["model", "treatment1", "treatment2"])
    ratio, upper, lower = np.exp(
        -estimates.loc["random", "Axolin", "Placebo"][["effect", "lower", "upper"]]
    )
    assert "against Axolin" in done.stdout
    first = next(line for line in done.stdout.splitlines() if " to " in line and "(" in line)
    assert first.split()[:5] == ["Placebo", f"{ratio:.2f}", f"({lower:.2f}", "to", f"{upper:.2f})"]


def test_a_network_has_the_rankings_effects_and_no_hierarchy(tmp_path):
    for command in (["network"], ["rank", "--mcid", "1.2"]):
        run(
            *command,
            *USUAL,
            "--better",
            "higher",
            "--where",
            "age < 70",
            "-o",
            tmp_path / command[0],
        )
    network, ranking = nm.load(tmp_path / "network"), nm.load(tmp_path / "rank")
    assert str(network) == str(ranking.network)
    assert network.metrics["pscore_random"].equals(ranking.metrics["pscore_random"])
    assert network.trials.covariates["age"].max() < 70
    assert not hasattr(network, "hierarchy")


def test_the_direction_is_never_guessed():
    done = run("network", *USUAL)
    assert (done.exit_code, "--better higher" in done.stderr) == (2, True)


def test_a_review_with_no_hierarchy_does_not_load_numba(tmp_path):
    (tmp_path / "review.toml").write_text(
        f"data = '{example_path('simulated_trials')}'\n[[outcome]]\nname = 'A'\n"
        "measure = 'OR'\nbetter = 'higher'\nengine = 'native'"
    )
    code = "import sys, nmaplug as nm; nm.save(nm.run_review('review.toml'), 'out')"
    code += "; sys.exit('numba' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code], cwd=tmp_path) == 0
