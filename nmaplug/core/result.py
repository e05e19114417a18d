"""What all inputs and results share: notes, provenance and printing."""

import html
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Note:
    """Something done to the data, or to be kept in mind, in whole sentences."""

    kind: Literal["read", "excluded", "corrected", "caution"]
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Source:
    """Where the data came from, and the options that they were read with.

    `is_table` tells a data frame from a fit, as an `.rds` file can hold either.
    """

    name: str
    sha256: str
    options: dict[str, Any] = field(default_factory=dict)
    is_table: bool = False


class Summarised:
    """Shows `str(self)` at the prompt and in a notebook. Use with `dataclass(repr=False)`."""

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(str(self))}</pre>'
