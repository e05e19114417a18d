#!/usr/bin/env python3
"""Run nmaplug with nothing installed but Python.

    python3 run.py demo              run a real review and a diagnostic analysis, with appendices
    python3 run.py test [ARGS...]    lint, type-check and test; ARGS go to pytest
    python3 run.py COMMAND [ARGS...] run any command in the environment, such as nmaplug or R

The first use builds the environment of environment.yml (about 3 GB) in .environment/.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".environment"
PREFIX, READY = HOME / "env", HOME / "ready.json"
WINDOWS = os.name == "nt"
SCRIPTS = "Scripts" if WINDOWS else "bin"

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


def say(text: str) -> None:
    print(f"run.py: {text}", file=sys.stderr, flush=True)


def set_up_step(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Set-up writes to standard error, so that standard output is the command's alone."""
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=env, check=True)


def micromamba() -> str:
    """The user's own, or one fetched with the conda project's Python library."""
    fetched = HOME / "micromamba"
    places = os.pathsep.join([*os.get_exec_path(), f"{fetched}/bin", f"{fetched}/Library/bin"])
    if not shutil.which("micromamba", path=places):
        python = HOME / "bootstrap" / SCRIPTS / "python"
        set_up_step(sys.executable, "-m", "venv", "--clear", HOME / "bootstrap")
        set_up_step(python, "-m", "pip", "install", "--quiet", "py-rattler")
        set_up_step(python, "-c", FETCH_MICROMAMBA, fetched)
    return shutil.which("micromamba", path=places) or "micromamba"


def build_with_conda() -> dict[str, str]:
    """Build the full environment, and return the variables that its activation sets."""
    tool = micromamba()
    set_up_step(tool, "create", "--yes", "--quiet", "-p", PREFIX, "-f", ROOT / "environment.yml")
    show = "import json, os; print(json.dumps(dict(os.environ)))"
    # A bare environment shows all that activation sets, and keeps the user's secrets off the disk.
    bare = {name: os.environ[name] for name in ("HOME", "SYSTEMROOT") if name in os.environ}
    command = [tool, "run", "-p", str(PREFIX), "python", "-c", show]
    output = subprocess.check_output(command, env={**bare, "PATH": os.defpath}, text=True)
    activated: dict[str, str] = json.loads(output.splitlines()[-1])
    ours = {name: value for name, value in activated.items() if str(PREFIX) in value}
    path = [part for part in ours["PATH"].split(os.pathsep) if part.startswith(str(PREFIX))]
    return {**ours, "PATH": os.pathsep.join(path)}


def build_plain() -> dict[str, str]:
    say(
        "conda-forge has no R or Quarto for this machine, so this is a plain Python environment. "
        "Both analyses run; the netmeta engine and rendered reports are missing. "
        "`python3 run.py nmaplug doctor` says how to add them."
    )
    set_up_step(sys.executable, "-m", "venv", "--clear", PREFIX)
    return {"PATH": str(PREFIX / SCRIPTS), "VIRTUAL_ENV": str(PREFIX)}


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


def environment() -> dict[str, str]:
    """The variables to run commands with. The environment is rebuilt if its recipe has changed."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("environment.yml", "pyproject.toml"))
    stamp = hashlib.sha256(recipe + bytes(ROOT)).hexdigest()
    ready = json.loads(READY.read_bytes()) if READY.exists() else {}
    if ready.get("stamp") == stamp:
        return activated(ready["variables"])

    say(f"building the environment in {HOME}. This happens once, and takes a few minutes.")
    READY.unlink(missing_ok=True)
    shutil.rmtree(PREFIX, ignore_errors=True)
    HOME.mkdir(exist_ok=True)
    try:
        variables = build_with_conda()
    except subprocess.CalledProcessError:
        if platform.machine().lower() not in ("aarch64", "arm64"):
            raise
        variables = build_plain()
    env = activated(variables)
    python = shutil.which("python", path=variables["PATH"]) or "python"
    set_up_step(python, "-m", "pip", "install", "--quiet", "-e", f"{ROOT}[dev]", env=env)
    READY.write_text(json.dumps({"stamp": stamp, "variables": variables}))
    return env


def located(command: list[str], env: dict[str, str]) -> list[str]:
    program = shutil.which(command[0], path=env["PATH"])
    if program is None:
        say(f"the environment has no command {command[0]!r}.")
        sys.exit(127)
    return [program, *command[1:]]


def main(arguments: list[str]) -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0 if arguments else 2
    try:
        env = environment()
    except subprocess.CalledProcessError as error:
        say(f"set-up failed in {Path(error.cmd[0]).name}; see above. Run this again to retry.")
        return 1
    if arguments[0] == "test":
        checks = [*CHECKS[:-1], CHECKS[-1] + arguments[1:]]
        statuses = [subprocess.call(located(check, env), cwd=ROOT, env=env) for check in checks]
        return int(any(statuses))
    command = located(["nmaplug", *arguments] if arguments[0] == "demo" else arguments, env)
    if not WINDOWS:
        os.execve(command[0], command, env)
    return subprocess.call(command, env=env)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
