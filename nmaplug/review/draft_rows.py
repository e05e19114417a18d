"""For a draft of a review: conditions that part outcomes in rows, and leave out biased studies."""

import re
from typing import NamedTuple

import pandas as pd

from nmaplug.core.errors import InputError, Problem
from nmaplug.core.trials import alphabetical
from nmaplug.data.columns import column_labels
from nmaplug.data.strata import EITHER, OUTCOME, kind_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.names import name_key
from nmaplug.spec.conditions import written
from nmaplug.spec.words import how

MOST_SUBSETS = 200

HIGH = re.compile(r"(very)?(high|serious|critical)(risk\w*)?|h")
LOW = re.compile(r"(very)?low(risk\w*)?|l")


class Subset(NamedTuple):
    """The rows that meet the conditions in `where`, and the words that name them."""

    rows: pd.DataFrame
    words: tuple[str, ...] = ()
    where: tuple[str, ...] = ()


class Sensitivity(NamedTuple):
    """If the levels of the risk of bias are `unranked`, `where` is only an example."""

    name: str
    where: tuple[str, ...]
    unranked: tuple[str, ...] = ()


def subsets_of(rows: pd.DataFrame, findings: Findings) -> list[Subset]:
    """The rows of each outcome at each time point. `rows` are those of arms or of 2×2 tables."""
    table, subsets = findings.table, [Subset(rows)]
    arm = ["study", "treatment" if "treatment" in rows else "test"]
    unused = findings.unused
    kinds = {name: kind_of(name) for name in unused}
    for name in sorted(filter(kinds.get, unused), key=lambda name: kinds[name] is not OUTCOME):
        labels, finer = column_labels(name, rows, table), []
        for subset in subsets:
            own = labels[subset.rows.index]
            within = own.groupby([subset.rows[k] for k in arm]).nunique().max()
            if (within if kinds[name] is EITHER else own.nunique()) < 2:
                finer.append(subset)
                continue
            for label, group in subset.rows.groupby(own, sort=False):
                word = str(label) if str(label)[:1].isalpha() else f"{name} {label}"
                where = written(name, "=", str(label))
                finer.append(Subset(group, (*subset.words, word), (*subset.where, where)))
        if len(subsets := finer) > MOST_SUBSETS:
            message = (
                f"The rows hold more than {MOST_SUBSETS} outcomes or time points. Choose some, as "
                f"in {how(where=[written(name, '=', labels.dropna().iloc[0])])}."
            )
            raise InputError(Problem(message, table.place, column=name))
    return subsets


def without_bias(rows: pd.DataFrame, findings: Findings) -> Sensitivity | None:
    """An analysis without the studies at high risk of bias; if none is, of those at low risk."""
    name = findings.columns.get("risk_of_bias", "")
    levels = alphabetical(column_labels(name, rows, findings.table).dropna()) if name else ()
    if len(levels) < 2:
        return None
    high, low = ([v for v in levels if kind.fullmatch(name_key(v))] for kind in (HIGH, LOW))
    if len(low) == 1 and not high:
        return Sensitivity("Only low risk of bias", (written(name, "=", low[0]),))
    where = tuple(written(name, "!=", level) for level in high or levels[-1:])
    return Sensitivity("Without high risk of bias", where, () if high else levels)
