"""The package as users get it: installed outside the checkout, in a plain venv with no R."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest

from nmaplug.datasets import example_path
from tests.paths import ROOT, SHEETS

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI"), reason="downloads packages; set CI=true to run it"
)

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PIP = [sys.executable, "-m", "pip", "--quiet"]


def installed(folder, python, *requirements):
    """A function that runs the command of a new venv in `folder`, and returns what it prints."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    install = [*PIP, "--python", folder / "venv", "install", "--no-compile", *requirements]
    subprocess.run(install, check=True)
    program = shutil.which(
        "nmaplug", path=folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    )
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    env["MPLCONFIGDIR"] = str(folder / "matplotlib")  # The usual one lists conda's fonts.
    return lambda *words: subprocess.check_output(
        [program, *words], cwd=folder, env=env, encoding="utf-8"
    )


@pytest.mark.quarto
def test_a_wheel_runs_and_renders_both_analyses_at_the_declared_minimum_versions(tmp_path):
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", tmp_path, ROOT], check=True)
    assert all(">=" in requirement for requirement in PROJECT["dependencies"])
    oldest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    python = shutil.which(PROJECT["requires-python"].replace(">=", "python")) or sys.executable
    nmaplug = installed(tmp_path, python, "--only-binary=:all:", *tmp_path.glob("*.whl"), *oldest)

    said = nmaplug("demo")
    assert "native engine" in said
    for analysis, finding in (("review", "Axolin"), ("accuracy", "MoCA")):
        page = tmp_path / "nmaplug-demo" / analysis / "appendix.html"
        assert str(page) in said
        assert finding in page.read_text(encoding="utf-8")
    assert "studies" in nmaplug("check", SHEETS / "merged_n.xlsx")


def test_a_git_url_gives_a_working_command_with_the_newest_libraries(tmp_path):
    # A repository of the files as they are now, committed or not.
    git = ["git", "--git-dir", tmp_path / "nmaplug.git", "-c", "user.name=test"]
    git += ["-c", "user.email=test@nmaplug.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    for words in (["add", "--all"], ["commit", "--quiet", "--message", "Test"]):
        subprocess.run([*git, "--work-tree", ROOT, *words], cwd=ROOT, check=True)
    nmaplug = installed(tmp_path, sys.executable, f"git+{(tmp_path / 'nmaplug.git').as_uri()}")

    assert "missing  The netmeta engine" in nmaplug("doctor")
    options = ["--measure", "OR", "--better", "higher", "-o", "result"]
    assert "native engine" in nmaplug("network", example_path("simulated_trials"), *options)
    assert "Axolin" in (tmp_path / "result/tables/network.csv").read_text(encoding="utf-8")
    assert list((tmp_path / "venv").rglob("nmaplug/report/templates/front.qmd"))
