"""Running tasks of `tasks.R` in the worker process."""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from nmaplug.core.errors import DependencyError, RError

TUNING = {"OPENBLAS_NUM_THREADS": "1", "R_GC_MEM_GROW": "3"}
HOW_TO_GET_R = (
    "On Linux and macOS, `python3 run.py` in a clone of nmaplug builds an environment that has it. "
    'With an R of your own, run install.packages("netmeta") there, and `pip install rpy2`.'
)
SAVE_FIT = """function(fit, path) {
  if (inherits(fit, "netmeta")) {
    is_needed <- grepl("^((TE|seTE|upper)[.](common|random)|data|call)$", names(fit))
    fit[!is_needed & vapply(fit, function(part) is.matrix(part) || !is.atomic(part), NA)] <- NULL
    fit$call <- as.call(c(quote(netmeta), lapply(as.list(fit$call)[-1], function(value) quote(.))))
  }
  saveRDS(fit, path)
}"""
"""Leaves out what could make the file too large or unreadable: matrices, models and code."""


class Reply(NamedTuple):
    value: dict[str, Any]
    warnings: list[str]


Request: TypeAlias = tuple[str, dict[str, Any]]
"""A task and its arguments. Vectors go and come as lists."""


def call_r(task: str, **arguments: Any) -> Reply:
    with calling_r([(task, arguments)]) as reply_to:
        return reply_to(0)


@contextmanager
def calling_r(requests: Sequence[Request]) -> Iterator[Callable[[int], Reply]]:
    """Start one worker on some requests, and yield a function that waits for the reply to each.

    The worker ends with the block, so Ctrl-C stops it, and arrives as KeyboardInterrupt. If this
    process is killed, the pipe that carried the requests closes, and the worker ends itself.
    """
    if importlib.util.find_spec("rpy2") is None:
        yield lambda _: _reply({"unavailable": ["This needs R's netmeta, and rpy2 is missing"]})
        return
    with tempfile.TemporaryDirectory(prefix="nmaplug-r-", ignore_cleanup_errors=True) as scratch:
        answers, log = Path(scratch, "answers"), Path(scratch, "log")
        with log.open("wb") as errors:
            worker = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("worker.py"), answers],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env={**TUNING, **os.environ, "TMPDIR": scratch},
            )

        @cache
        def replies() -> list[dict[str, Any]]:
            status = worker.wait()
            if not answers.exists():
                last_words = log.read_text(encoding="utf-8", errors="replace").strip()[-500:]
                raise RError(f"R left no answer in {scratch} (status {status}). {last_words}")
            return list(json.loads(answers.read_bytes()))

        try:
            assert worker.stdin is not None
            with suppress(OSError):  # The worker has died already, and `replies` will say why.
                worker.stdin.write(json.dumps(requests).encode("ascii") + b"\n")
                worker.stdin.flush()
            yield lambda position: _reply(replies()[position])
        finally:
            worker.kill()
            worker.communicate()


def _reply(reply: dict[str, Any]) -> Reply:
    if "unavailable" in reply:
        raise DependencyError(f"{reply['unavailable'][0]}. {HOW_TO_GET_R}")
    if "error" in reply:
        raise RError(f"R stopped with: {' '.join(reply['error'][0].split())}")
    return Reply(reply["value"], [" ".join(text.split()) for text in reply["warnings"]])


def save_rds(r_object: Any, path: Path) -> None:
    """Save an object that lives in the user's own R session, and leave that session as it is."""
    import rpy2.rinterface as r

    save = r.baseenv["eval"](r.parse(SAVE_FIT), r.baseenv)
    save(r_object, r.StrSexpVector([str(path)]))
