"""The process that embeds R: `python worker.py REPLIES`, with a line of requests as its input.

Embedded R swallows Ctrl-C and must stay on the main thread, so it gets a process of its own. This
script imports nothing from nmaplug, and uses only calls that rpy2 3.5 and 3.6 share.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any


def answers(requests: list[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    try:
        import rpy2.rinterface as r

        r.initr()
    except Exception as error:  # rpy2 fails in many ways when R is absent or of another version
        return [{"unavailable": [f"rpy2 cannot start R ({error})"]}] * len(requests)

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
    return [dict(from_r(r.globalenv["run"](*map(to_r, request)))) for request in requests]


def end_with_parent() -> None:
    """Exit when the input closes, as it does however the parent ends."""
    # While a thread waits on standard input itself, Windows can hang in loading a library.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    asked, draft = json.loads(sys.stdin.buffer.readline()), Path(sys.argv[1] + ".draft")
    end_with_parent()
    draft.write_text(json.dumps(answers(asked)), encoding="ascii")
    draft.rename(sys.argv[1])
