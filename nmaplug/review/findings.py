"""The summary of findings: each treatment against the reference, in GRADE's terms."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from nmaplug.certainty.result import rating_level
from nmaplug.nma.network import Network
from nmaplug.ranking.result import Ranking

OF_ABSOLUTE = [
    "baseline",
    "risk",
    "risk_lower",
    "risk_upper",
    "difference",
    "difference_lower",
    "difference_upper",
    "nnt",
    "nnt_lower",
    "nnt_upper",
]
FINDINGS = {
    **dict.fromkeys(["treatment", "reference"], "str"),
    "studies": "int64",
    "participants": "float64",
    "measure": "str",
    **dict.fromkeys(["effect", "lower", "upper", *OF_ABSOLUTE], "float64"),
    "rating": "str",
    "draft": "boolean",
    **dict.fromkeys(["rank", "rank_lower", "rank_upper"], "Int64"),
    **dict.fromkeys(["direction", "size", "statement"], "str"),
}
HEDGES = ("", "probably ", "possibly ")


def findings_of(network: Network) -> pd.DataFrame:
    """The `FINDINGS`, with a row for each baseline. Effects are on the analysis scale.

    `studies` and `participants` are those of the direct comparison. `direction` is that of the
    estimate, and `size` says whether that is "important" or "small" beside the MCID.
    """
    reference, better = network.reference, network.settings.better
    rows = network.fit.against(reference, better).set_index("treatment1").rename_axis("treatment")
    direct = network.description.comparisons
    other = direct["treatment1"].where(direct["treatment2"] == reference, direct["treatment2"])
    direct = direct.set_index(other)[
        direct[["treatment1", "treatment2"]].eq(reference).any(axis=1).to_numpy()
    ]
    words = {
        "higher": ("worse", "better"),
        "lower": ("better", "worse"),
        None: ("lower", "higher"),
    }[better]
    rows = rows.assign(
        reference=reference,
        studies=direct["studies"].reindex(rows.index, fill_value=0),
        participants=direct["participants"],
        measure=network.trials.measure.code,
        direction=np.where(rows["effect"] > 0, words[1], words[0]),
        **ranks_of(network),
    )
    if isinstance(network, Ranking) and network.settings.roe:
        rows["size"] = _sizes(rows, network)
        if network.certainty:
            rows = rows.join(network.certainty.against(reference)[["rating", "draft"]])
    rows = rows.reindex(
        columns=[name for name in FINDINGS if name not in ("treatment", *OF_ABSOLUTE)]
    )
    rows["statement"] = list(map(_statement, rows.to_dict("records")))
    rows = rows.reset_index()
    if network.absolute:
        rows = rows.merge(network.absolute.beside_estimates, "left", on="treatment")
    return rows.reindex(columns=list(FINDINGS)).astype(FINDINGS)


def ranks_of(network: Network) -> "dict[str, pd.Series[float]]":
    """By the hierarchy if there is one, and else by the P-score."""
    if network.scores is None:
        return {}
    pscore = network.metrics.set_index("treatment")[f"pscore_{network.fit.main}"]
    rank = pscore.round(9).rank(ascending=False, method="min")
    if isinstance(network, Ranking) and not network.hierarchy.obstacle:
        rank = network.abilities.set_index("treatment")["rank"]
    limits = network.fit.rank_limits(network.settings.better)
    return {"rank": rank, "rank_lower": limits["lower"], "rank_upper": limits["upper"]}


def _sizes(rows: pd.DataFrame, ranking: Ranking) -> "np.ndarray":
    """A range of equivalence is for pairs in the stated order, and need not be symmetric."""
    low, high = ranking.trials.measure.to_analysis(np.array(ranking.settings.roe))
    place = pd.Index(ranking.trials.treatments).get_indexer(rows.index)
    stated = rows["effect"] * np.sign(ranking.trials.treatments.index(ranking.reference) - place)
    return np.where((stated < low) | (stated > high), "important", "small")


def _statement(row: dict[Hashable, Any]) -> str:
    """The size comes from the estimate, and the hedge from its certainty."""
    than = f"{row['direction']} than {row['reference']}"
    if pd.isna(row["rating"]):
        is_clear = row["lower"] * row["upper"] > 0
        return (
            f"{than[0].upper()}{than[1:]}."
            if is_clear
            else f"No clear difference from {row['reference']}."
        )
    if (level := rating_level(row["rating"])) == len(HEDGES):
        return "The evidence is very uncertain."
    text = HEDGES[level] + (
        than if row["size"] == "important" else f"little or no difference from {row['reference']}"
    )
    return f"{text[0].upper()}{text[1:]}."
