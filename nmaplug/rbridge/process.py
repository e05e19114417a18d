"""The worker process, seen from outside. One that has finished its work waits for more."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nmaplug.core.errors import RError

TUNING = {
    "OPENBLAS_NUM_THREADS": "1",
    "R_GC_MEM_GROW": "3",
    "R_ENABLE_JIT": "0",
    "R_NSIZE": "3000k",
    "R_VSIZE": "128M",
}


class Worker:
    """If this process is killed, the pipe that carries the requests closes, and the worker ends."""

    def __init__(self) -> None:
        self._setting, self.is_busy = _setting(), False
        self._scratch = tempfile.TemporaryDirectory(prefix="nmaplug-r-", ignore_cleanup_errors=True)
        self._log = Path(self._scratch.name, "log")
        with self._log.open("wb") as errors:
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("worker.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env={**TUNING, **os.environ, "TMPDIR": self._scratch.name},
            )

    @property
    def is_as_good_as_new(self) -> bool:
        return self._setting == _setting() and self._process.poll() is None

    def send(self, requests: object) -> None:
        assert self._process.stdin
        self.is_busy = True
        with suppress(OSError):  # The worker has died already, and `replies` will say why.
            self._process.stdin.write(json.dumps(requests).encode("ascii") + b"\n")
            self._process.stdin.flush()

    def replies(self) -> list[dict[str, Any]]:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()).endswith(b"\n"):
            status = self._process.wait()
            last_words = self._log.read_text(encoding="utf-8", errors="replace").strip()[-500:]
            raise RError(f"R left no answer (status {status}). {last_words}")
        self.is_busy = False
        return list(json.loads(line))

    def end(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._scratch.cleanup()


def _setting() -> tuple[Path, dict[str, str]]:
    """What decides which R starts, and with which packages."""
    return Path.cwd(), dict(os.environ)


_waiting: dict[int, Worker] = {}
"""By the process that started it: a fork must not speak through its parent's pipes."""


@contextmanager
def worker() -> Iterator[Worker]:
    """A worker for this block alone. If it is still busy at the end, as after Ctrl-C, it ends."""
    own = _waiting.pop(os.getpid(), None)
    if own and not own.is_as_good_as_new:
        own.end()
        own = None
    own = own or Worker()
    try:
        yield own
    finally:
        if own.is_busy or _waiting.setdefault(os.getpid(), own) is not own:
            own.end()


@atexit.register
def end_waiting_worker() -> None:
    if own := _waiting.pop(os.getpid(), None):
        own.end()
