"""Save a result over another, killed at each change to the folder in turn.

    python killing.py OLD NEW WORK

leaves WORK/0, WORK/1, ... as each kill left them. The last is from the run that was not killed.
"""

import itertools
import os
import shutil
import signal
import sys
import warnings
from pathlib import Path

import nmaplug as nm


def save_until(step, result, folder):
    count = itertools.count()

    def kill_on_change(event, _):
        if event in ("os.rename", "os.remove", "os.rmdir") and next(count) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(kill_on_change)
    nm.save(result, folder)


if __name__ == "__main__":
    old, new, work = map(Path, sys.argv[1:])
    result, _ = nm.load(new), nm.save
    warnings.simplefilter("ignore")
    for step in itertools.count():
        folder = shutil.copytree(old, work / str(step))
        if (child := os.fork()) == 0:
            save_until(step, result, folder)
            os._exit(0)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
            sys.exit(status)
