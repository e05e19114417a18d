"""Rerun the validation, and render its report.

python -m validation [agreement] [simulations] [speed]    these groups; by default all three
python -m validation report                               only render what is recorded

Modules that time nothing run two at a time. Those of `speed` then run alone.
"""

import compileall
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path

import pandas as pd

from nmaplug.core.numbers import brief
from nmaplug.core.versions import software_versions
from nmaplug.report import write_document
from validation.findings import RESULTS

HERE = Path(__file__).parent
ACRONYMS = {"cpu", "ess", "iv", "jags", "mb", "mc", "sd"}
GROUPS = {
    "agreement": "against_papers against_netmeta against_mtrank against_brglm2 peer_faults "
    "contributions dta.agreement dta.against_glmer dta.convergence",
    "simulations": "tree_calibration modifiers rank_coverage rare_events "
    "dta.calibration dta.coverage",
    "speed": "speed_targets effects_speed certainty_speed review_speed "
    "dta.benchmark appendix_speed reading speed",
    "report": "",
}


def cell(value):
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and not pd.isna(value):
        return f"{value:.1e}" if 0 < abs(value) < 1e-4 else brief(value, 3)
    return value


def as_words(heading):
    text = " ".join(w.upper() if w in ACRONYMS else w for w in heading.split("_"))
    return text if text.startswith(("nmaplug", "netmeta")) else text[0].upper() + text[1:]


def shown(name, without=""):
    """A recorded table, ready for the template."""
    table = pd.read_csv(RESULTS / f"{name}.csv").drop(columns=without.split())
    return {
        as_words(heading): [cell(value) for value in values.tolist()]
        for heading, values in table.items()
    }


def run(module):
    """Its exit status. What it prints is held back, as another module may be running too."""
    started, command = time.monotonic(), [sys.executable, "-m", f"validation.{module}"]
    done = subprocess.run(command, cwd=HERE.parent, capture_output=True, text=True)
    print(f"\n{module}, {time.monotonic() - started:.0f} s\n{done.stdout}{done.stderr}", flush=True)
    return done.returncode


def main(groups):
    if not set(groups) <= set(GROUPS):
        sys.exit(__doc__)
    compileall.compile_dir(HERE.parent / "nmaplug", quiet=1)  # as an installation does
    chosen = [group for group in groups or GROUPS if GROUPS[group]]
    untimed = [name for group in chosen if group != "speed" for name in GROUPS[group].split()]
    timed = GROUPS["speed"].split() if "speed" in chosen else []
    with ThreadPoolExecutor(2) as pool:
        statuses = [*pool.map(run, untimed), *map(run, timed)]
    crashed = compress([*untimed, *timed], statuses)
    verdicts = {file.stem: pd.read_csv(file)["passed"].dropna() for file in RESULTS.glob("*.csv")}
    context = {
        "shown": shown,
        "checks": sum(map(len, verdicts.values())),
        "failed": sorted({*crashed, *(name for name, ok in verdicts.items() if not ok.all())}),
        "rerun": chosen,
        "versions": software_versions(),
    }
    stem, title = HERE / "output" / "validation", "Validation of nmaplug"
    print(*write_document(HERE / "report.qmd", context, stem, ["html"], title=title))
    sys.exit(f"Failed: {', '.join(context['failed'])}" if context["failed"] else 0)


if __name__ == "__main__":
    main(sys.argv[1:])
