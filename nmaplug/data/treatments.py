"""The user's choices among treatments: which are merged, their order, and which part is kept."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Ints
from nmaplug.core.errors import listing
from nmaplug.core.graph import components
from nmaplug.core.trials import PAIR, alphabetical
from nmaplug.readers.cells import label_key, label_of
from nmaplug.readers.findings import Findings
from nmaplug.readers.labels import named, note_lookalikes
from nmaplug.readers.limits import require_within
from nmaplug.spec.options import TrialReading
from nmaplug.spec.words import how

ARM = ["study", "treatment"]


@dataclass(frozen=True)
class Treatments:
    """The treatments of the analysis.

    Attributes:
        order: Their stated order.
        merged: For each name in the data, the treatment that it counts as.
        poolable: The names under which a study may have several arms.
        component: The treatment whose part of a disconnected network is kept.
    """

    order: tuple[str, ...]
    merged: dict[str, str]
    poolable: frozenset[str]
    component: str | None


def choose_treatments(
    used: "pd.Series[str]", every: "pd.Series[str]", reading: TrialReading, findings: Findings
) -> Treatments:
    """From the labels of the arms that are `used`. Options may name any of `every` arm."""
    names, known = alphabetical(used.unique()), alphabetical(every.unique())
    spelling = {label_key(name): name for name in known}
    asked = {}
    for old, new in reading.merge.items():
        for name in named("merge", [old], known, findings):
            asked[name] = (
                new if new in known else spelling.setdefault(label_key(new), label_of(new))
            )
    for old, new in asked.items():
        if not new or asked.get(new, new) != new:
            text = f'Merge "{old}" straight into the name that it is to have in the end.'
            findings.faulty_option("merge", text)
    renamed = [f'"{old}" as "{new}"' for old, new in asked.items() if old != new and old in names]
    findings.note_all("corrected", "Counted, on request", renamed)

    merged = {name: asked.get(name, name) for name in names}
    kept = alphabetical(merged.values())
    require_within("treatments", len(kept), findings.table.place)
    note_lookalikes(kept, "treatments", findings)
    final = [asked.get(name, name) for name in known]
    first = [name for name in named("order", reading.order, final, findings) if name in kept]
    component = named("component", filter(None, [reading.component]), final, findings)
    return Treatments(
        order=tuple(dict.fromkeys([*first, *kept])),
        merged=merged,
        poolable=frozenset(names if reading.merge_arms else set(asked) & set(names)),
        component=component[0] if component else None,
    )


def in_order(rows: pd.DataFrame, columns: list[str], order: tuple[str, ...]) -> pd.DataFrame:
    """Sort by study, alphabetically, and then by the `columns` of treatments."""
    keys = [positions(rows[column], order) for column in reversed(columns)]
    studies = positions(rows["study"], alphabetical(rows["study"].unique()))
    return rows.iloc[np.lexsort([*keys, studies])].reset_index(drop=True)


def study_codes(rows: pd.DataFrame) -> Ints:
    """Studies as numbers from 0, in the order in which they come."""
    return pd.factorize(rows["study"])[0].astype(np.int64)


def positions(labels: "pd.Series[str]", order: tuple[str, ...]) -> Ints:
    place = {name: k for k, name in enumerate(order)}
    return np.array([place.get(label, -1) for label in labels.tolist()], dtype=np.int64)


def oriented(pairs: pd.DataFrame, order: tuple[str, ...]) -> pd.DataFrame:
    """Turn each pair to follow the order of treatments, and sort."""
    first, second = (pairs[column] for column in PAIR)
    keep = positions(first, order) < positions(second, order)
    turned = pairs.assign(
        treatment1=first.where(keep, second),
        treatment2=second.where(keep, first),
        effect=pairs["effect"].where(keep, 0.0 - pairs["effect"]),
    )
    return in_order(turned, PAIR, order)


def connected_parts(
    arms: pd.DataFrame, treatments: Treatments, findings: Findings
) -> list[tuple[str, ...]]:
    """The treatments of each network that the arms form, or of the one that was asked for."""
    present, wanted = set(arms["treatment"].unique()), treatments.component
    left = [name for name in treatments.order if name and name not in present]
    findings.note_all("excluded", "With no study left, these treatments left the analysis", left)
    order = tuple(name for name in treatments.order if name in present)
    place = pd.Series(positions(arms["treatment"], order), arms.index)
    hub = place.groupby(arms["study"]).transform("first")
    groups = components(len(order), hub.to_numpy(np.int64), place.to_numpy(np.int64))
    parts = [tuple(order[k] for k in group) for group in groups]
    if wanted is None:
        return parts
    if wanted not in present:
        raise findings.nothing_to_pool(f"No study of {wanted} is left.")
    for part in parts:
        if wanted not in part:
            text = f"Excluded, as they study {listing(part)}, with no link to {wanted}"
            findings.note_all("excluded", text, _studies_of(part, arms))
    return [part for part in parts if wanted in part]


def disconnection(parts: list[tuple[str, ...]], arms: pd.DataFrame) -> tuple[str, str]:
    """What is wrong with a network in several parts, and what to do about it."""
    described = (
        f"({k}) {listing(part, most=12)}, in {listing(_studies_of(part, arms), most=3)}"
        for k, part in enumerate(parts, start=1)
    )
    return (
        f"The network is disconnected. No study links these {len(parts)} groups: "
        f"{'; '.join(described)}.",
        f"Choose a group by one of its treatments, as in {how(component=parts[0][0])}, or merge "
        "names that mean the same.",
    )


def _studies_of(part: tuple[str, ...], arms: pd.DataFrame) -> tuple[str, ...]:
    return alphabetical(arms.loc[arms["treatment"].isin(part), "study"].unique())
