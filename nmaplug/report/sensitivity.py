"""What the templates are filled with for the sensitivity analyses of one question in a review."""

from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from nmaplug.nma.network import Network
from nmaplug.plots.sensitivity import sensitivity_rows
from nmaplug.review.result import Question

MOST_ROWS = 200


@dataclass(frozen=True)
class Sensitivity:
    question: Question
    folders: list[str | None]

    @property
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

    def pages(self) -> list[Figure]:
        """A forest plot of the analyses that share the main one's measure and reference."""
        main = self.question.main
        if not isinstance(main, Network):
            return []
        alike = {"Main analysis": main} | {
            analysis.name: result
            for analysis in self.question.sensitivity
            if isinstance(result := analysis.result, Network)
            and (result.trials.measure, result.reference) == (main.trials.measure, main.reference)
        }
        is_shown = 1 < len(alike) <= MOST_ROWS // len(main.trials.treatments)
        return sensitivity_rows(alike).pages() if is_shown else []
