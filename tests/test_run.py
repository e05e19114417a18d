import importlib.util
import json
import ntpath
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.paths import ROOT

NOT_ON_WINDOWS = {"rpy2", "jags", "r-rjags"}


@pytest.fixture
def launcher(tmp_path):
    """A copy of run.py in a folder of its own."""
    for name in ("run.py", "environment.yml", "environment-dev.yml", "pyproject.toml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def conda(launcher, monkeypatch):
    """Stands in for micromamba and pip. It notes each step, and answers as a test arranges."""
    conda = SimpleNamespace(steps=[], lacks=set(), is_online=True, activates={})

    def run(command, env=None, **_):
        if command[1] == "run":
            conda.bare = env
            variables = env | {"PATH": str(launcher.PREFIX)} | conda.activates
            return subprocess.CompletedProcess(command, 0, json.dumps(variables).encode())
        if not conda.is_online:
            return subprocess.CompletedProcess(command, 1, b"{}", b"Download error")
        lacking = conda.lacks & {word.partition(">")[0] for word in command}
        answer = {"solver_problems": sorted(lacking)} if lacking else {"success": True}
        return subprocess.CompletedProcess(command, bool(lacking), json.dumps(answer).encode(), b"")

    def call(command, **_):
        conda.steps.append([str(word).partition(">")[0] for word in command])
        return 0

    stand_in = SimpleNamespace(**vars(subprocess) | {"run": run, "call": call})
    monkeypatch.setattr(launcher, "subprocess", stand_in)
    monkeypatch.setattr(launcher, "micromamba", lambda: "micromamba")
    return conda


@pytest.mark.parametrize("name", ["environment.yml", "environment-dev.yml"])
def test_every_package_of_a_recipe_is_in_a_group(launcher, name):
    listed = (ROOT / name).read_text(encoding="utf-8").partition("dependencies:")[2].split("- ")
    grouped = [p for group in launcher.groups_in(ROOT / name).values() for p in group]
    assert grouped == [entry.split()[0] for entry in listed[1:]]


def test_users_get_no_peers_and_developers_keep_theirs(launcher, conda):
    for for_developers in (False, False, True, False, True):
        launcher.environment(for_developers)
    users, users_pip, developers, developers_pip = conda.steps
    assert {"quarto", "r-netmeta", "rpy2"} <= set(users) <= set(developers)
    assert {"actionlint", "jags", "r-brglm2", "r-testthat"} <= set(developers) - set(users)
    assert (users_pip[-1], developers_pip[-1]) == (str(launcher.ROOT), f"{launcher.ROOT}[dev]")


def test_only_tests_and_validation_are_for_developers(launcher):
    theirs = ["test", "test -k x", "python -m validation", "python -m validation.dta.coverage"]
    others = ["demo", "nmaplug dta test.csv", "python validation.py", "R"]
    assert [c for c in theirs + others if launcher.is_for_developers(c.split())] == theirs


def test_set_up_installs_what_the_machine_can_have_and_names_the_rest(launcher, conda, capsys):
    conda.lacks = NOT_ON_WINDOWS
    launcher.environment(True)
    installed, said = set(conda.steps[0]), capsys.readouterr().err
    assert {"python", "quarto", "r-base", "r-netmeta", "r-brglm2"} <= installed
    assert not installed & NOT_ON_WINDOWS
    assert said.count("Left out") == 2
    assert "cannot supply rpy2 here. Left out: the netmeta engine" in said


@pytest.mark.parametrize("fault", [{"is_online": False}, {"lacks": {"python", "quarto", "rpy2"}}])
def test_a_network_failure_is_an_error_and_is_tried_again(launcher, conda, capsys, fault):
    vars(conda).update(fault)
    assert launcher.main(["demo"]) == 1
    assert "check the network" in capsys.readouterr().err
    assert conda.steps == []
    conda.is_online, conda.lacks = True, set()
    launcher.environment(False)
    assert "rpy2" in conda.steps[0]


def test_activation_on_windows_gets_its_variables_and_no_secret(launcher, conda, monkeypatch):
    environ = {"COMSPEC": "cmd.exe", "USERPROFILE": "C:\\Users\\a", "TOKEN": "secret"}
    monkeypatch.setattr(launcher, "os", SimpleNamespace(environ=environ, path=ntpath, pathsep=";"))
    monkeypatch.setattr(launcher, "PREFIX", "C:\\Review\\env")
    deno = "c:/Review/env/Library/bin\\deno.exe"
    conda.activates = {"PATH": "C:\\Review\\env;C:\\Windows", "QUARTO_DENO": deno}
    assert launcher.activation("micromamba") == {"PATH": "C:\\Review\\env", "QUARTO_DENO": deno}
    assert set(conda.bare) == {"COMSPEC", "USERPROFILE"}


def test_commands_pass_through_with_their_words_and_status(launcher, conda):
    launcher.environment(False)
    code = "import json, os, sys; print(json.dumps([os.environ['PATH'], *sys.argv[1:]])); exit(7)"
    command = [sys.executable, launcher.ROOT / "run.py", sys.executable, "-c", code, "a b; $c"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (7, "")
    path, word = json.loads(done.stdout)
    assert (path.split(os.pathsep)[0], word) == (str(launcher.PREFIX), "a b; $c")


@pytest.mark.actionlint
def test_the_workflow_is_sound():
    workflows = list((ROOT / ".github" / "workflows").glob("*.yml"))
    done = subprocess.run(["actionlint", *workflows], capture_output=True, encoding="utf-8")
    assert workflows
    assert done.returncode == 0, done.stdout + done.stderr
