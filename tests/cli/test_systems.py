"""What differs between computers: encodings, disks, signals and installed programs."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from nmaplug.cli import main
from nmaplug.datasets import example_path

NETWORK = ["network", str(example_path("simulated_trials"))]
NETWORK += ["--measure", "OR", "--better", "higher", "--engine", "native"]


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def test_redirected_output_is_utf_8_whatever_the_systems_encoding():
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-m", "nmaplug", *NETWORK], env=env, capture_output=True)
    assert done.returncode == 0
    assert "τ" in done.stdout.decode("utf-8")


def test_windows_expands_nothing_in_a_users_words(monkeypatch, capsys):
    monkeypatch.setenv("ARM", "expanded")
    monkeypatch.setattr(sys, "argv", ["nmaplug", "$ARM"])
    monkeypatch.setattr(click.core, "os", type("os", (), vars(os) | {"name": "nt"}))
    with pytest.raises(SystemExit):
        main()
    assert "$ARM" in capsys.readouterr().err


def test_a_full_disk_is_named_and_leaves_no_draft(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    done = run(*NETWORK, "-o", tmp_path)
    assert done.exit_code == 1
    assert f"Error: {tmp_path}: No space left on device. Make room" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} <= {".nmaplug.lock"}


def test_a_file_that_is_open_elsewhere_is_named_and_the_next_run_succeeds(tmp_path, monkeypatch):
    table, unlink = tmp_path / "tables" / "network.csv", Path.unlink

    def unless_open(path, **options):
        if path == table:
            raise PermissionError(errno.EACCES, "It is being used", str(path))
        unlink(path, **options)

    run(*NETWORK, "-o", tmp_path)
    files = set(tmp_path.rglob("*"))
    with monkeypatch.context() as windows:
        windows.setattr(Path, "unlink", unless_open)
        assert f"{table}: It is being used. If a program" in run(*NETWORK, "-o", tmp_path).stderr
    assert run(*NETWORK, "-o", tmp_path).exit_code == 0
    assert set(tmp_path.rglob("*")) == files


@pytest.mark.parametrize(("method", "is_saved"), [("rename", False), ("replace", True)])
def test_sigterm_leaves_a_whole_result_or_none(tmp_path, monkeypatch, method, is_saved):
    def terminated(*_):
        monkeypatch.undo()
        assert signal.getsignal(signal.SIGTERM) != earlier
        signal.raise_signal(signal.SIGTERM)

    earlier = signal.getsignal(signal.SIGTERM)
    monkeypatch.setattr(Path, method, terminated)
    assert run(*NETWORK, "-o", tmp_path).exit_code == 143
    assert (tmp_path / "manifest.json").exists() == is_saved
    assert not any(path.is_dir() for path in tmp_path.glob(".nmaplug*"))
    assert signal.getsignal(signal.SIGTERM) == earlier


@pytest.mark.parametrize(
    ("version", "line"),
    [
        ("1.6.43", "missing  Rendered appendices: This is Quarto 1.6.43, and 1.7 or later"),
        ("1.7.0", "ok       Rendered appendices: Quarto 1.7.0"),
        ("1.10.2", "ok       Rendered appendices: Quarto 1.10.2"),
        ("", "missing  Rendered appendices: Quarto does not start"),
    ],
)
def test_doctor_checks_quartos_version(tmp_path, monkeypatch, version, line):
    name, head = ("quarto.cmd", "@") if os.name == "nt" else ("quarto", "#!/bin/sh\n")
    (tmp_path / name).write_text(f"{head}echo {version}\n", encoding="ascii")
    (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "rpy2", None)
    assert line in run("doctor").stdout


def test_doctor_says_whether_compiled_code_is_kept(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(sys.modules, "rpy2", None)
    assert "ok       Quick starts" in run("doctor").stdout
    monkeypatch.setattr("nmaplug.core.arrays.cache_folder", lambda _: None)
    assert "NUMBA_CACHE_DIR" in run("doctor").stdout
