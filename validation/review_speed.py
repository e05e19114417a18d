"""A whole review beside the netmeta script that does the same, and how its cost grows."""

import json
import sys
import tempfile
from pathlib import Path

import nmaplug as nm
from validation.findings import record
from validation.peers import SCRIPTS, install_r_package
from validation.timing import cost_of, median_cost, speed_row

STEMS = {"resp": "higher", "remi": "higher", "loss": "lower"}
SINCE = 1990


def review_file(folder, copies=1, engine="native", ranks=False):
    """Three outcomes, each with a sensitivity analysis, `copies` times over.

    With no MCID it does what the script does. With one it adds each hierarchy and its robustness.
    """
    outcomes = (
        f'[[outcome]]\nname = "{stem} {copy}"\ncolumns = {{ events = "{stem}" }}\n'
        f'better = "{better}"\n{"mcid = 1.25" * ranks}\n'
        for copy in range(copies)
        for stem, better in STEMS.items()
    )
    path = folder / f"{engine}-{copies}-{ranks}.toml"
    path.write_text(
        f'data = "sheet.csv"\nmeasure = "OR"\nengine = "{engine}"\n{"".join(outcomes)}'
        f'[[sensitivity]]\nname = "Recent"\nwhere = "year >= {SINCE}"\n'
    )
    return path


def netmeta_script(folder):
    """Its cost, and its estimates against placebo in each analysis."""
    code = (
        "arguments <- commandArgs(TRUE); source(arguments[1]); "
        f"found <- whole_review(arguments[2], arguments[-(1:2)], {SINCE}); "
        'jsonlite::write_json(found, "netmeta.json", digits = NA, auto_unbox = TRUE)'
    )
    cost = cost_of("Rscript", "-e", code, SCRIPTS / "review.R", "sheet.csv", *STEMS, cwd=folder)
    return cost, json.loads((folder / "netmeta.json").read_bytes())


def largest_gap(review, theirs):
    ours = (a.result.fit.against("Placebo", None) for q in review.questions for a in q.analyses)
    return max(
        abs(row.effect - estimates[row.treatment1])
        for rows, estimates in zip(ours, theirs, strict=True)
        for row in rows.itertuples()
    )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        nm.datasets.metadat("dat.linde2015").convert_dtypes().to_csv(
            folder / "sheet.csv", index=False
        )
        peer, theirs = netmeta_script(folder)
        gap = largest_gap(nm.run_review(review_file(folder), progress=False), theirs)
        install_r_package(folder)

        def command(*file):
            words = "-m", "nmaplug", "review", review_file(folder, *file), "-o", folder / "result"
            return median_cost(sys.executable, *words)

        in_python = "import nmaplug as nm; nm.save(nm.run_review('native-1-False.toml'), 'result')"
        in_r = "library(nmaplug, lib.loc = '.'); invisible(run_review('native-1-False.toml'))"
        jobs = [
            ("6 analyses, command line", command(1), 30),
            ("6 analyses, Python", median_cost(sys.executable, "-c", in_python, cwd=folder), 30),
            ("6 analyses, R", median_cost("Rscript", "-e", in_r, cwd=folder), 2),
            ("6 analyses, default engine", command(1, "auto"), 2),
            ("6 analyses with hierarchies", once := command(1, "native", True), 2),
        ]
        many = command(10, "native", True)
    rows = [
        speed_row(job, cost.seconds, "the netmeta script", peer.seconds, target, cost.megabytes)
        for job, cost, target in jobs
    ]
    job = "60 analyses with hierarchies"
    rows.append(speed_row(job, many.seconds, "ten runs of 6", 10 * once.seconds, 1, many.megabytes))
    print(f"The largest gap from netmeta's estimates is {gap:.1e}.")
    record("review_speed", [row | {"passed": row["passed"] and gap < 1e-8} for row in rows])


if __name__ == "__main__":
    main()
