"""The process that embeds R: it answers each line of requests with a line of replies.

Embedded R swallows Ctrl-C and must stay on the main thread, so it gets a process of its own. This
script imports nothing from nmaplug, and uses only calls that rpy2 3.5 and 3.6 share.
"""

import json
import os
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

Answering = Callable[[str, dict[str, Any]], dict[str, Any]]


def start_r() -> Answering:
    """Return a function that does a task, given its arguments."""
    try:
        import rpy2.rinterface as r

        r.initr()
    except Exception as error:  # rpy2 fails in many ways when R is absent or of another version
        reply = {"unavailable": [f"rpy2 cannot start R ({error})"]}
        return lambda *_: reply

    def to_r(value: Any) -> Any:
        if isinstance(value, dict):
            return r.baseenv["list"](**{name: to_r(item) for name, item in value.items()})
        values = value if isinstance(value, list) else [value]
        return (r.StrSexpVector if isinstance(values[0], str) else r.FloatSexpVector)(values)

    def from_r(value: Any) -> Any:
        if isinstance(value, r.ListSexpVector):
            return {name: from_r(value[k]) for k, name in enumerate(value.names or ())}
        if isinstance(value, r.StrSexpVector):
            return [item if isinstance(item, str) else None for item in value]
        return [] if value is r.NULL else [float(item) for item in value]

    r.baseenv["source"](to_r(str(Path(__file__).with_name("tasks.R"))))
    return lambda *request: dict(from_r(r.globalenv["run"](*map(to_r, request))))


def incoming() -> "SimpleQueue[bytes]":
    """The lines of the input. The process exits when that closes, however the parent ends."""
    # While a thread waits on standard input itself, Windows can hang in loading a library.
    pipe, lines = _taken_over(0, "rb"), SimpleQueue[bytes]()

    def watch() -> None:
        for line in pipe:
            lines.put(line)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    return lines


def _taken_over(stream: int, mode: str) -> IO[bytes]:
    """A standard stream, which R can then no longer read or print to."""
    own = os.fdopen(os.dup(stream), mode)
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    return own


if __name__ == "__main__":
    requests, replies, answer = incoming(), _taken_over(1, "wb"), start_r()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    while True:
        answers = [answer(*request) for request in json.loads(requests.get())]
        replies.write(json.dumps(answers).encode("ascii") + b"\n")
        replies.flush()
