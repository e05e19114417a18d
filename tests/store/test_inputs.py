"""Input that the R package hands over is kept with its result."""

import shlex

from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.report.command import command_for
from validation.simulate import random_arms

OPTIONS = ["--measure", "OR", "--better", "higher", "--engine", "native"]


def run(*words):
    done = CliRunner().invoke(main, list(map(str, words)))
    assert done.exit_code == 0, done.output


def test_kept_input_lasts_as_long_as_a_result_needs_it(tmp_path, monkeypatch):
    folder, file = tmp_path / "result", tmp_path / "data.csv"
    for seed in (1, 2):
        random_arms(seed, 3, 6).to_csv(file, index=False)
        run("network", file, *OPTIONS, "--keep-input", "-o", folder)
        (kept,) = (folder / "input").iterdir()
        assert kept.read_bytes() == file.read_bytes()
    file.unlink()

    first = nm.load(folder)
    monkeypatch.chdir(folder)
    run(*shlex.split(command_for(first))[1:], "-o", ".")
    assert nm.load(folder).fit.digest == first.fit.digest
    assert kept.exists()
