import os
import subprocess

import pytest

from tests.paths import ROOT


@pytest.mark.r
@pytest.mark.quarto
def test_r_cmd_check_is_clean(tmp_path):
    # An empty list of repositories keeps the check off the network.
    (tmp_path / "profile.R").write_text("options(repos = character())\n")
    env = os.environ | {
        "R_PROFILE_USER": str(tmp_path / "profile.R"),
        "NMAPLUG_FORMAT_1": str(ROOT / "tests/data/format-1"),
    }
    subprocess.run(["R", "CMD", "build", ROOT / "r"], cwd=tmp_path, env=env, check=True)
    command = ["R", "CMD", "check", "--no-manual", *tmp_path.glob("nmaplug_*.tar.gz")]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert "Status: OK" in done.stdout, done.stdout + done.stderr
