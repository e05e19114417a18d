"""What the templates are filled with for the sensitivity analyses of one question in a review."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib.figure import Figure

from nmaplug.core.errors import listing
from nmaplug.core.text import in_blocks
from nmaplug.nma.network import Network
from nmaplug.nma.verdicts import NetworkVerdicts
from nmaplug.plots.sensitivity import MARKS, sensitivity_rows
from nmaplug.report.findings import MOST_SHOWN
from nmaplug.report.text import lines
from nmaplug.review.result import Question


@dataclass(frozen=True)
class Sensitivity:
    question: Question
    folders: list[str | None]

    @cached_property
    def analyses(self) -> list[dict[str, Any]]:
        """Each one's `name`, `changes`, `findings`, `notes` and `folder`."""
        return [
            {
                "name": analysis.name,
                "changes": analysis.changes,
                **vars(self.question.comparison(analysis)),
                "folder": folder,
            }
            for analysis, folder in zip(self.question.sensitivity, self.folders, strict=True)
        ]

    @property
    def verdict(self) -> str:
        """On treatments, for the first page: a sentence without its full stop."""
        main, analyses = self.question.main, self.question.sensitivity
        assert isinstance(main, Network)
        results = [analysis.result for analysis in analyses]
        alike = [r for r in results if isinstance(r, Network) and r.reference == main.reference]
        if not alike:
            return "No sensitivity analysis can be compared with the main one"
        before = NetworkVerdicts(main).conclusions
        changed = dict.fromkeys(
            treatment
            for result in alike
            for treatment, after in NetworkVerdicts(result).conclusions.items()
            if before.get(treatment, after) != after
        )
        which = "In the sensitivity " + ("analysis" if len(alike) == 1 else "analyses")
        which += " that can be compared" * (len(alike) < len(analyses))
        if changed:
            return f"{which}, the conclusion changes for {listing(changed, most=6)}"
        return f"{which}, no conclusion against {main.reference} changes"

    def record(self) -> dict[str, list[Any]]:
        analyses = self.analyses
        return {
            "Analysis": [analysis["name"] for analysis in analyses],
            "Folder": self.folders,
            "Notes": [lines(*analysis["notes"]) for analysis in analyses],
        }

    def estimates(self) -> dict[str, list[str]]:
        """Those of every analysis that has a result, side by side; or nothing."""
        return next(iter(self.question.estimate_tables(len(self.folders))), {})

    def pages(self) -> list[Figure]:
        """Forest plots of the analyses that share the main one's measure and reference."""
        main = self.question.main
        if not isinstance(main, Network) or len(main.trials.treatments) > MOST_SHOWN:
            return []
        alike = [
            (analysis.name, result)
            for analysis in self.question.sensitivity
            if isinstance(result := analysis.result, Network)
            and (result.trials.measure, result.reference) == (main.trials.measure, main.reference)
        ]
        blocks = in_blocks(alike, len(MARKS) - 1)
        return [page for block in blocks for page in sensitivity_rows(main, dict(block)).pages()]
