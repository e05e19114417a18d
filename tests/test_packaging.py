"""The package as users get it: installed outside the checkout, with no R."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.paths import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A plain venv's programs, with nmaplug and its dependencies installed from a wheel."""
    folder = tmp_path_factory.mktemp("installed")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, ROOT], check=True)
    venv.create(folder / "venv")
    programs = folder / "venv" / "bin"
    install = ["--python", programs / "python", "install", "--no-compile", *folder.glob("*.whl")]
    subprocess.run([*pip, *install], check=True)
    return programs


@pytest.mark.quarto
@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads packages; set CI=true to run it")
def test_a_wheel_runs_both_analyses_without_r_and_renders_them(installed, tmp_path):
    (tmp_path / "bin").mkdir()
    Path(tmp_path, "bin", "quarto").symlink_to(shutil.which("quarto"))
    env = os.environ | {"PATH": os.pathsep.join([str(tmp_path / "bin"), os.defpath])}
    said = subprocess.check_output(
        [installed / "nmaplug", "demo"], cwd=tmp_path, env=env, text=True
    )
    assert "native engine" in said
    for analysis, finding in (("review", "Axolin"), ("accuracy", "MoCA")):
        page = tmp_path / "nmaplug-demo" / analysis / "appendix.html"
        assert str(page) in said
        assert finding in page.read_text(encoding="utf-8")
