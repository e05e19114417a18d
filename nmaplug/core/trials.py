"""A checked, connected network of trials with one outcome."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.errors import InputError, listing
from nmaplug.core.measures import Measure
from nmaplug.core.parts import digest
from nmaplug.core.result import Note, Source, Summarised
from nmaplug.core.text import plural

PAIR = ["treatment1", "treatment2"]
CONTROLS = ("placebo", "control")
"""A treatment of such a name is the reference, unless the user names another."""


class Contrasts(NamedTuple):
    """Effects of `first` versus `second`, without labels. Every array has one entry a pair."""

    study: Ints
    first: Ints
    second: Ints
    effect: Floats
    se: Floats

    def rows(self, chosen: Bools) -> "Contrasts":
        return Contrasts._make(column[chosen] for column in self)


@dataclass(frozen=True, eq=False, repr=False)
class Trials(Summarised):
    """Trials as `read_trials` returns them. No table depends on the row order of the input.

    Attributes:
        treatments: The stated order: the user's, else alphabetical.
        contrasts: `study, treatment1, treatment2, effect, se`, on the analysis scale, for every
            pair of arms of every study. `treatment1` comes before `treatment2` in the stated
            order. Sorted by study (alphabetically) and then by pair. Errors are raw, that is, not
            inflated for multi-arm studies. A study with no events
            has no ratio, and is given one of 1.
        arms: `study, treatment`, and whichever of `events, n, mean, sd, time` the data hold.
        covariates: `study`, then one column a covariate; one row a study, in the order of
            `contrasts`. A column is float, text, or an ordered categorical.
        from_arms: Whether `contrasts` were computed from `arms`, as `meta::pairwise` would.
        as_reported: Whether `contrasts` are effects that the data give, which may be adjusted.
        risk_of_bias: The covariate that holds the overall risk of bias, if one does.
        indirectness: Likewise.
    """

    measure: Measure
    treatments: tuple[str, ...]
    contrasts: pd.DataFrame
    arms: pd.DataFrame
    covariates: pd.DataFrame
    from_arms: bool
    risk_of_bias: str | None
    source: Source
    notes: tuple[Note, ...]
    as_reported: bool = False
    indirectness: str | None = None

    @cached_property
    def studies(self) -> tuple[str, ...]:
        return tuple(self.contrasts["study"].unique())

    @cached_property
    def coded(self) -> Contrasts:
        """The contrasts, with studies and treatments as positions in their tuples."""
        rows, treatments = self.contrasts, pd.Index(self.treatments)
        return Contrasts(
            study=pd.factorize(rows["study"])[0].astype(np.int64),
            first=treatments.get_indexer(pd.Index(rows["treatment1"])).astype(np.int64),
            second=treatments.get_indexer(pd.Index(rows["treatment2"])).astype(np.int64),
            effect=rows["effect"].to_numpy(np.float64),
            se=rows["se"].to_numpy(np.float64),
        )

    @cached_property
    def digest(self) -> str:
        return digest(self.measure, self.treatments, self.contrasts, self.arms, self.covariates)

    def reference_named(self, name: str | None) -> str:
        """The treatment meant, as the data spell it; else a placebo, or the most compared."""
        names = {treatment.casefold(): treatment for treatment in self.treatments}
        if name is None:
            counts = np.bincount(np.append(self.coded.first, self.coded.second))
            controls = (names[usual] for usual in CONTROLS if usual in names)
            return next(controls, self.treatments[counts.argmax()])
        if name in self.treatments:
            return name
        if found := names.get(" ".join(str(name).split()).casefold()):
            return found
        known = listing(self.treatments, most=30)
        raise InputError(f'The reference "{name}" is not among the treatments: {known}.')

    def covariate_named(self, name: str) -> str:
        """A covariate's name as the data spell it."""
        return covariate_among(self.covariates.columns[1:], name)

    def __str__(self) -> str:
        size = (
            f"{self.source.name}: {plural(len(self.studies), 'study')}, "
            f"{len(self.treatments)} treatments, "
            f"{plural(len(self.contrasts), 'comparison')} ({self.measure.name})."
        )
        return "\n".join([size, *(f"Note: {note}" for note in self.notes)])


def alphabetical(labels: Iterable[str]) -> tuple[str, ...]:
    """Distinct labels in an order that ignores case, accents, the locale and the input order."""

    def key(label: str) -> tuple[str, str]:
        if label.isascii():
            return label.lower(), label
        letters = unicodedata.normalize("NFKD", label.casefold())
        return "".join(c for c in letters if not unicodedata.combining(c)), label

    return tuple(sorted(set(labels), key=key))


def covariate_among(columns: Iterable[str], name: str) -> str:
    names = {str(known).casefold(): str(known) for known in columns}
    if found := names.get(" ".join(str(name).split()).casefold()):
        return found
    choices = (
        f"The data have {listing(names.values(), most=60)}." if names else "The data have none."
    )
    raise InputError(f'There is no covariate "{name}". {choices}')
