"""Array types, and how kernels are compiled."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

P = ParamSpec("P")
R = TypeVar("R")


# Sums may be reordered, which lets loops vectorise; NaN and infinity keep their meaning.
ARITHMETIC: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "arcp", "reassoc", "nsz"},
}
INSTALLATION = Path(__file__).parents[2]
OWN_IMPORT = re.compile(rb"^ *(?:from|import) (nmaplug[\w.]*)", re.MULTILINE)


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """Compile with numba on first use, and keep the machine code for later runs.

    numba watches only the function's own file, though kernels and constants from other files are
    compiled in. So the name that the code is kept under ends in a digest of all those files.
    """
    import numba

    function.__qualname__ += "_" + _digest_of_sources(function.__module__)
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **ARITHMETIC)(function)
    except RuntimeError:  # No folder can be written to, so each run compiles afresh.
        dispatcher = numba.njit(nogil=True, **ARITHMETIC)(function)
    return cast("Callable[P, R]", dispatcher)


def cache_folder(function: Any) -> str | None:
    """Where the machine code of a `compiled` function is kept, if anywhere."""
    return cast("str | None", function.stats.cache_path)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that is compiled into its `compiled` callers, and stays Python for tests.

    Kernels allocate nothing, so they do without numba's reference counting, which would cost
    more than their arithmetic whenever a named tuple of arrays is passed.
    """
    from numba.extending import register_jitable

    register = register_jitable(_nrt=False, forceinline=True, no_cfunc_wrapper=True, **ARITHMETIC)
    return cast("Callable[P, R]", register(function))


@cache
def _digest_of_sources(module: str) -> str:
    """Of a module of nmaplug, and of all the others that it imports, directly or not."""
    sources, unread = dict[str, bytes](), {module}
    while unread:
        name = unread.pop()
        path = INSTALLATION.joinpath(*name.split("."))
        files = sorted(path.rglob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
        sources[name] = b"".join(file.read_bytes() for file in files)
        unread |= {own.decode() for own in OWN_IMPORT.findall(sources[name])} - set(sources)
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:12]
