"""What was done to the data, and how to repeat it, said once for all analyses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from nmaplug.core.errors import listing
from nmaplug.core.result import Note, Source
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.report.document import Analysis
from nmaplug.report.tables import Columns

KINDS = {
    "excluded": "Exclusions",
    "corrected": "Corrections",
    "caution": "Cautions",
    "read": "How the data were read",
}


@dataclass(frozen=True)
class Record:
    analyses: Sequence[Analysis]

    @cached_property
    def _results(self) -> list[Network | AccuracyFit]:
        return [analysis.result for analysis in self.analyses]

    @cached_property
    def _notes(self) -> dict[Note, str]:
        """Each with the names of the analyses that it concerns, unless it concerns all."""
        names: dict[Note, list[str]] = {}
        for analysis, result in zip(self.analyses, self._results, strict=True):
            for note in dict.fromkeys(result.notes):
                names.setdefault(note, []).append(analysis.name)
        return {note: listing(n) * (len(n) < len(self.analyses)) for note, n in names.items()}

    def notes(self, kind: str) -> list[tuple[str, str]]:
        return [(names, note.text) for note, names in self._notes.items() if note.kind == kind]

    @property
    def has_notes(self) -> bool:
        return bool(self._notes)

    def note_table(self) -> Columns:
        rows = [(word, *note) for kind, word in KINDS.items() for note in self.notes(kind)]
        kinds, names, texts = zip(*rows, strict=True)
        concerned = {"Analysis": [name or "All" for name in names]} if any(names) else {}
        return {"Kind": kinds, **concerned, "Note": texts}

    @property
    def sources(self) -> list[Source]:
        sources = (
            result.trials.source if isinstance(result, Network) else result.data.source
            for result in self._results
        )
        return list({(source.name, source.sha256): source for source in sources}.values())

    def command_table(self) -> Columns:
        return {
            "Analysis": [analysis.name for analysis in self.analyses],
            "Command": [analysis.context["command"] for analysis in self.analyses],
        }

    @property
    def seeds(self) -> list[int]:
        return list(dict.fromkeys(result.settings.seed for result in self._results))

    @property
    def software(self) -> list[str]:
        versions = [analysis.context["versions"] for analysis in self.analyses]
        return list({f"{name} {number}": 0 for own in versions for name, number in own.items()})
