"""`nmaplug doctor`."""

import re
import shutil
import subprocess

import click

from nmaplug.cli.output import say
from nmaplug.core.errors import DependencyError, NmaplugError

OLDEST_QUARTO = (1, 7)
"""Earlier versions fail to render the PDF."""


@click.command()
def doctor() -> None:
    """Say what is installed, and how to get what is missing."""
    checks = {
        "Both analyses, with the native engine": _python,
        "The netmeta engine": _netmeta,
        "Rendered appendices": _quarto,
        "Chinese, Japanese and Korean labels in figures": _font,
        "Quick starts, from code that is compiled once": _cache,
    }
    for feature, check in checks.items():
        try:
            say(f"ok       {feature}: {check()}")
        except NmaplugError as error:
            say(f"missing  {feature}: {error}")


def _python() -> str:
    from nmaplug.core.versions import software_versions

    return ", ".join(f"{name} {version}" for name, version in software_versions().items())


def _netmeta() -> str:
    from nmaplug.rbridge.call import call_r

    return ", ".join(f"{name} {found[0]}" for name, found in call_r("versions").value.items())


def _quarto() -> str:
    remedy = "Install it from https://quarto.org, or work through `python3 run.py`."
    program = shutil.which("quarto")
    if program is None:
        raise DependencyError(f"Quarto is not on the PATH. {remedy}")
    run = subprocess.run([program, "--version"], capture_output=True, check=False)
    found = re.search(rb"(\d+)\.(\d+)[.\d]*", run.stdout)
    if run.returncode or not found:
        raise DependencyError(f"Quarto does not start; conda's needs activating. {remedy}")
    name = f"Quarto {found[0].decode()}"
    if (int(found[1]), int(found[2])) < OLDEST_QUARTO:
        oldest = ".".join(map(str, OLDEST_QUARTO))
        raise DependencyError(f"This is {name}, and {oldest} or later is needed. {remedy}")
    return name


def _font() -> str:
    from nmaplug.plots.fonts import can_draw, families

    if not can_draw("試験"):
        raise DependencyError("Install Noto Sans CJK (conda-forge: font-ttf-noto-cjk).")
    return ", ".join(families())


def _cache() -> str:
    from nmaplug.core.arrays import cache_folder
    from nmaplug.ranking.existence import status

    folder = cache_folder(status)
    if folder is None:
        raise DependencyError(
            "numba has no folder to write to, so every analysis runs but first compiles its code. "
            "Set the variable NUMBA_CACHE_DIR to a folder of your own."
        )
    return folder
