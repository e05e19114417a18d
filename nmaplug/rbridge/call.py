"""Running tasks of `tasks.R` in the worker process."""

import importlib.util
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from nmaplug.core.errors import DependencyError, RError
from nmaplug.rbridge.process import worker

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
    """Set one worker to some requests, and yield a function that waits for the reply to each."""
    if importlib.util.find_spec("rpy2") is None:
        yield lambda _: _reply({"unavailable": ["This needs R's netmeta, and rpy2 is missing"]})
        return
    with worker() as own:
        own.send(requests)
        replies = cache(own.replies)
        yield lambda position: _reply(replies()[position])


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
