#!/usr/bin/env python3
"""Run nmaplug with nothing installed but Python.

    python3 run.py demo              run a real review and a diagnostic analysis, with appendices
    python3 run.py test [ARGS...]    lint, type-check and test; ARGS go to pytest
    python3 run.py COMMAND [ARGS...] run any command in the environment, such as nmaplug or R

The first use builds the environment of environment.yml in .environment/. Tests and validation add
that of environment-dev.yml. See docs/install.md.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".environment"
PREFIX, READY = HOME / "env", HOME / "ready.json"
WINDOWS = os.name == "nt"
SCRIPTS = "Scripts" if WINDOWS else "bin"
CHANNELS = ["--override-channels", "--channel", "conda-forge"]
ACTIVATION_NEEDS = (
    "APPDATA COMSPEC HOME HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE "
    "PROGRAMDATA SYSTEMDRIVE SYSTEMROOT TEMP TMP TMPDIR USERPROFILE WINDIR"
)

CHECKS = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports"],
    ["pytest", "-n", "2", "--dist", "worksteal"],
]
FETCH_MICROMAMBA = """
import asyncio, sys, rattler

async def fetch():
    here = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=here)
    await rattler.install(records, sys.argv[1], show_progress=False)

asyncio.run(fetch())
"""


class SetUpError(Exception):
    """The message says which step failed."""


def say(text: str) -> None:
    print(f"run.py: {text}", file=sys.stderr, flush=True)


def set_up_step(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Set-up writes to standard error, so that standard output is the command's alone."""
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env):
        raise SetUpError(f"{Path(command[0]).name} stopped; see above")


def micromamba() -> str:
    """The user's own, or one fetched with the conda project's Python library."""
    fetched = HOME / "micromamba"
    places = os.pathsep.join([*os.get_exec_path(), f"{fetched}/bin", f"{fetched}/Library/bin"])
    name = "micromamba.exe" if WINDOWS else "micromamba"  # A .bat would take >= for a redirection.
    if not shutil.which(name, path=places):
        python = HOME / "bootstrap" / SCRIPTS / "python"
        set_up_step(sys.executable, "-m", "venv", "--clear", HOME / "bootstrap")
        set_up_step(python, "-m", "pip", "install", "--quiet", "py-rattler")
        set_up_step(python, "-c", FETCH_MICROMAMBA, fetched)
    return shutil.which(name, path=places) or name


def groups_in(recipe: Path) -> dict[str, list[str]]:
    """The packages under each comment among a recipe's dependencies."""
    text = recipe.read_text(encoding="utf-8")
    groups = re.findall(r"^  # (.+)\n((?:  - .+\n)+)", text, re.MULTILINE)
    return {purpose: re.findall(r"- (.+)", lines) for purpose, lines in groups}


def can_have(tool: str, packages: list[str]) -> bool:
    """Whether conda-forge has these for this machine. Not to get its answer is an error."""
    command = [tool, "create", "--dry-run", "--json", "--yes", "-p", str(PREFIX), *CHANNELS]
    done = subprocess.run([*command, *packages], stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode and b'"solver_problems"' not in done.stdout:
        print((done.stdout + done.stderr).decode(errors="replace")[-2000:], file=sys.stderr)
        raise SetUpError("micromamba could not read conda-forge; see above, and check the network")
    return done.returncode == 0


def obtainable(tool: str, groups: dict[str, list[str]]) -> tuple[list[str], list[str]]:
    """The packages to install, and a sentence on each group that this machine cannot have."""
    everything = [package for group in groups.values() for package in group]
    if can_have(tool, everything):
        return everything, []
    (_, python), *optional = groups.items()
    chosen, missing = list(python), []
    for purpose, group in optional:
        if can_have(tool, chosen + group):
            chosen += group
        elif can_have(tool, python):
            lacking = " + ".join(group)
            missing.append(f"conda-forge cannot supply {lacking} here. Left out: {purpose}.")
        else:  # micromamba takes a list of packages that it could not download for an empty one.
            raise SetUpError("conda-forge offered no Python for this machine; check the network")
    return chosen, missing


def activation(tool: str) -> dict[str, str]:
    """The variables that activating the environment sets."""
    show = "import json, os; print(json.dumps(dict(os.environ)))"
    # A bare environment shows all that activation sets, and keeps the user's secrets off the disk.
    bare = {name: os.environ[name] for name in ACTIVATION_NEEDS.split() if name in os.environ}
    command = [tool, "run", "-p", str(PREFIX), "python", "-c", show]
    done = subprocess.run(command, env=bare, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    if done.returncode:
        raise SetUpError("the environment could not be activated; see above")
    variables: dict[str, str] = json.loads(done.stdout.splitlines()[-1])
    path = os.pathsep.join(filter(is_ours, variables["PATH"].split(os.pathsep)))
    return {**{name: value for name, value in variables.items() if is_ours(value)}, "PATH": path}


def is_ours(value: str) -> bool:
    """On Windows, activation writes some paths with forward slashes."""
    return os.path.normcase(PREFIX) in os.path.normcase(value)


def activated(variables: dict[str, str]) -> dict[str, str]:
    # Another Python's or R's libraries must not leak in.
    foreign = ("PYTHONHOME", "R_HOME")
    env = {name: value for name, value in os.environ.items() if name not in foreign}
    env.update(variables, PYTHONNOUSERSITE="1")
    env["PATH"] = os.pathsep.join([variables["PATH"], *os.get_exec_path()])
    data = ROOT.parent / "shared" / "data"
    if data.is_dir():
        env.setdefault("NMAPLUG_DATA_DIR", str(data))
    return env


def environment(for_developers: bool) -> dict[str, str]:
    """The variables to run commands with. The environment is rebuilt if a recipe has changed."""
    ready = json.loads(READY.read_bytes()) if READY.exists() else {}
    for_developers = for_developers or ready.get("for_developers", False)
    recipes = [ROOT / "environment.yml", *[ROOT / "environment-dev.yml"] * for_developers]
    content = b"".join(path.read_bytes() for path in [*recipes, ROOT / "pyproject.toml"])
    stamp = hashlib.sha256(content + bytes(ROOT)).hexdigest()
    if ready.get("stamp") == stamp:
        return activated(ready["variables"])

    tools = ", with the developers' tools" * for_developers
    say(f"building the environment in {HOME}{tools}. This happens once, and takes a few minutes.")
    READY.unlink(missing_ok=True)
    shutil.rmtree(PREFIX, ignore_errors=True)
    HOME.mkdir(exist_ok=True)
    tool = micromamba()
    groups = {purpose: group for path in recipes for purpose, group in groups_in(path).items()}
    packages, missing = obtainable(tool, groups)
    set_up_step(tool, "create", "--yes", "--quiet", "-p", PREFIX, *CHANNELS, *packages)
    variables = activation(tool)
    env = activated(variables)
    python = shutil.which("python", path=variables["PATH"]) or "python"
    project = f"{ROOT}[dev]" if for_developers else ROOT
    set_up_step(python, "-m", "pip", "install", "--quiet", "-e", project, env=env)
    ready = {"stamp": stamp, "for_developers": for_developers, "variables": variables}
    READY.write_text(json.dumps(ready), encoding="ascii")
    for sentence in missing:
        say(sentence)
    return env


def is_for_developers(arguments: list[str]) -> bool:
    return bool(re.match(r"(test|python3? -m validation)\b", " ".join(arguments)))


def located(command: list[str], env: dict[str, str]) -> list[str]:
    program = shutil.which(command[0], path=env["PATH"])
    if program is None:
        say(f"the environment has no command {command[0]!r}. `test` adds the developers' tools.")
        sys.exit(127)
    return [program, *command[1:]]


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0 if arguments else 2
    try:
        env = environment(is_for_developers(arguments))
    except SetUpError as error:
        say(f"set-up failed: {error}. Run this again to retry.")
        return 1
    if arguments[0] == "test":
        checks = [*CHECKS[:-1], CHECKS[-1] + arguments[1:]]
        statuses = [subprocess.call(located(check, env), cwd=ROOT, env=env) for check in checks]
        return int(any(statuses))
    command = located(["nmaplug", *arguments] if arguments[0] == "demo" else arguments, env)
    if not WINDOWS:
        os.execve(command[0], command, env)
    # The command hears Ctrl-C too, and must not be killed while it cleans up.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=env)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
