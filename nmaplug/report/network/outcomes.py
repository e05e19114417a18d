"""What the appendix says of all its outcomes of treatments together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from matplotlib.figure import Figure

from nmaplug.core.errors import listing
from nmaplug.core.numbers import brief, count, span
from nmaplug.nma.network import Network
from nmaplug.nma.verdicts import NetworkVerdicts
from nmaplug.plots.outcomes import outcome_pages
from nmaplug.report.document import Analysis
from nmaplug.report.findings import MOST_SHOWN, FindingsTable, as_one_table, how_to_read
from nmaplug.report.network.studies import AllStudies
from nmaplug.report.tables import Columns
from nmaplug.review.result import Review
from nmaplug.review.together import Together
from nmaplug.review.together_words import on_dominance, on_weights

METHODS = {
    "iv": "Inverse variance",
    "penalised": "For rare events",
    "mh": "Mantel-Haenszel",
    "nch": "Non-central hypergeometric",
    "lrp": "Penalised logistic",
}


@dataclass(frozen=True)
class Outcomes:
    analyses: Sequence[Analysis]
    reviews: Sequence[Review]

    @cached_property
    def _networks(self) -> list[tuple[str, Network]]:
        return [(analysis.name, analysis.result) for analysis in self.analyses]

    @cached_property
    def studies(self) -> AllStudies:
        return AllStudies(self._networks)

    @property
    def has_direction(self) -> bool:
        return any(network.settings.better for _, network in self._networks)

    @property
    def harms(self) -> list[tuple[str, str, str, list[tuple[str, str]]]]:
        """Each outcome, its reference and measure, and all that is significantly worse on it."""
        harms = []
        for name, network in self._networks:
            if not (better := network.settings.better):
                continue
            rows = network.fit.against(network.reference, better)[::-1]
            rows = rows[
                rows["treatment1"].isin(NetworkVerdicts(network).treatments_that_are("worse"))
            ]
            if worse := list(zip(rows["treatment1"], network.scale.intervals(rows), strict=True)):
                harms.append((name, network.reference, network.scale.measure.code, worse))
        return harms

    @property
    def further_sections(self) -> list[str]:
        """The labels of those on additional analyses, for the first outcome that has each."""
        labels: dict[str, str] = {}
        for analysis in self.analyses:
            result = analysis.result
            held = {
                "sensitivity": analysis.context["sensitivity"],
                "regression": result.regression,
                "subgroups": getattr(result, "tree", None),
                "details": analysis.kind == "ranking",
            }
            for section in filter(held.get, held):
                labels.setdefault(section, analysis.prefix + section)
        return list(labels.values())

    def pages(self) -> list[Figure]:
        together = self.reviews[0].together if len(self.reviews) == 1 else None
        return outcome_pages(self._networks, together, MOST_SHOWN)

    def findings(self) -> dict[str, Any]:
        """The summary of findings: its `columns`, its `key` and its `notes`."""
        letters: dict[str, str] = {}
        tables = [
            FindingsTable(
                a.result, a.name if a.prefix else a.context["outcome"], MOST_SHOWN, letters
            )
            for a in self.analyses
        ]
        return {
            "columns": as_one_table(tables),
            "key": how_to_read(tables, "* "),
            "notes": tables[0].notes,
        }

    def settings(self) -> Columns:
        """A row for each outcome. Of its model, only what is not the same for all."""
        networks = [network for _, network in self._networks]
        ranges = [getattr(network.settings, "roe", None) for network in networks]
        models = {
            "Method": [METHODS[network.fit.method] for network in networks],
            "Model": [network.fit.name.capitalize() for network in networks],
        }
        columns: dict[str, list[Any]] = {
            "Outcome": [name for name, _ in self._networks],
            "Studies": [count(len(network.trials.studies)) for network in networks],
            "Treatments": [count(len(network.trials.treatments)) for network in networks],
            "Measure": [network.scale.name for network in networks],
            "Better": [(network.settings.better or "Not set").capitalize() for network in networks],
            "Reference": [network.reference for network in networks],
            "MCID": [brief(getattr(network.settings, "mcid", None), 6) for network in networks],
            "Unimportant effects": [
                roe and span(*(brief(end, 3) for end in roe)) for roe in ranges
            ],
        }
        return columns | {name: cells for name, cells in models.items() if len(set(cells)) > 1}

    @property
    def together(self) -> list[dict[str, Any]]:
        """For each review that weighs its outcomes against each other, what it finds."""
        return [_in_words(review.together) for review in self.reviews if review.together]


def _in_words(together: Together) -> dict[str, Any]:
    dominating = together.dominance.groupby("treatment2")["treatment1"]
    return {
        "result": together,
        "dominance": on_dominance(together) if len(together.outcomes) > 1 else "",
        "dominated": {name: listing(others) for name, others in dominating},
        "weights": on_weights(together),
    }
