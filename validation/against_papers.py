"""The numbers that the two papers print. `nmaplug reproduce` shows each beside ours."""

import nmaplug as nm
from nmaplug.datasets import published_trials
from nmaplug.reproduce import accuracy, ranking
from validation.findings import record

EXPLAINED = {"antidepressants": 0, "antihypertensives": 4}


def main():
    rows = []
    for name, criterion in ranking.CRITERIA.items():
        cells = ranking.compared_cells(
            name, nm.rank(published_trials(name), criterion, evidence="study")
        )
        agrees = ~cells["differs"]
        rows.append(("Evrenoglou", name, cells["gap"], agrees, ranking.TOLERANCE, EXPLAINED[name]))
    for kind, cells in accuracy.compare(accuracy.published_fits()).groupby("kind"):
        rows.append(("Owen", kind, cells["gap"], cells["agrees"], accuracy.TOLERANCES[kind], 0))
    record(
        "papers",
        [
            {"paper": paper, "numbers": what, "printed": len(gaps), "reproduced": agrees.sum()}
            | {"largest_gap": gaps.max(), "tolerance": tolerance}
            | {"passed": len(gaps) - agrees.sum() == explained}
            for paper, what, gaps, agrees, tolerance, explained in rows
        ],
    )


if __name__ == "__main__":
    main()
