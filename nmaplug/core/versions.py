"""Versions of nmaplug and of the libraries that its numbers depend on."""

import platform
from functools import cache
from importlib.metadata import version

__version__ = version("nmaplug")


_version_of = cache(version)


def software_versions() -> dict[str, str]:
    libraries = {name: _version_of(name) for name in ("numpy", "scipy", "pandas", "numba")}
    return {"nmaplug": __version__, "Python": platform.python_version(), **libraries}
