"""The works that a document may cite."""

import json
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from nmaplug.report.text import Markdown

KEY = re.compile(r"^@\w+\{([^,]+),", re.MULTILINE)


class Library:
    """The built-in bibliography, and the user's own references, which are formatted already."""

    def __init__(self, bibliography: Path, folders: Sequence[Path]) -> None:
        self._own = {
            key: entry
            for folder in folders
            for path in folder.glob("references.toml")
            for key, entry in tomllib.loads(path.read_text(encoding="utf-8-sig")).items()
        }
        self._keys = {*KEY.findall(bibliography.read_text(encoding="utf-8")), *self._own}

    def cite(self, *keys: str) -> Markdown:
        if unknown := set(keys) - self._keys:
            raise KeyError(*sorted(unknown))
        return Markdown("[" + "; ".join(f"@{{{key}}}" for key in keys) + "]")

    @property
    def own_entries(self) -> Markdown:
        """For the front matter. The citation style prints only the note of a work with no title."""
        entries = [{"id": key, "note": note} for key, note in self._own.items()]
        return Markdown(json.dumps(entries, ensure_ascii=False) if entries else "")
