"""The hierarchy without each study in turn."""

from itertools import compress

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Bools, Floats, Ints
from nmaplug.core.errors import listing
from nmaplug.core.progress import progress
from nmaplug.nma.deletion import without_each_study
from nmaplug.nma.network import Network
from nmaplug.ranking import existence
from nmaplug.ranking.abilities import leader_names, ranks, shares
from nmaplug.ranking.outcomes import ABSENT, Outcomes, judged
from nmaplug.ranking.preferences import Preferences

TASK = "Leaving out each study"
STUDIES_AT_ONCE = 2000
OBSTACLES = {
    existence.ONLY_TIES: "Only ties are left.",
    existence.DISCONNECTED: "The network falls apart.",
    existence.SEPARATED: f"{existence.OPEN_ENDED}.",
    existence.LADDER: f"{existence.OPEN_ENDED}.",
}


def leave_one_out(preferences: Preferences, network: Network) -> pd.DataFrame:
    trials, main = network.trials, preferences.fit.log_abilities[0]
    if preferences.evidence == "network":
        strengths, status, is_fitted = _from_network(preferences, network)
    else:
        studies = np.arange(len(trials.studies))[:, None]
        fits = preferences.refit(
            lambda omitted: np.where(
                trials.coded.study == studies[omitted], ABSENT, preferences.outcome
            ),
            len(studies),
            TASK,
        )
        strengths, status, is_fitted = fits.log_abilities, fits.status, np.ones(len(studies), bool)
    rank, shift = _ranks_and_shifts(strengths, main)
    share = np.full(len(rank), np.nan)
    share[is_fitted] = shares(strengths[is_fitted])[:, np.argmin(ranks(main))]

    def remark(status: int, lost: Bools) -> str | None:
        gone = listing(compress(trials.treatments, lost)) if lost.any() and not status else ""
        return OBSTACLES.get(status) or (f"No other study includes {gone}." if gone else None)

    return pd.DataFrame(
        {
            "study": trials.studies,
            **leadership(rank, preferences),
            "order_changes": shift != 0,
            "largest_rank_shift": pd.Series(shift).astype("Int64"),
            "leader_share": share,
            "remark": pd.Series(list(map(remark, status, np.isnan(rank))), dtype="str"),
        }
    )


def leadership(rank: Floats, preferences: Preferences) -> dict[str, pd.Series]:
    leads = ranks(preferences.fit.log_abilities) == 1
    return {
        "leader": pd.Series(leader_names(rank, preferences.treatments), dtype="str"),
        "leader_changes": pd.Series(((rank == 1) != leads).any(axis=1)),
    }


def _ranks_and_shifts(strengths: Floats, main: Floats) -> tuple[Floats, Floats]:
    """Treatments that leave with a study do not shift the others, so ranks are compared without."""
    blocks = np.split(strengths, range(STUDIES_AT_ONCE, len(strengths), STUDIES_AT_ONCE))
    rank = np.vstack(list(map(ranks, blocks)))
    before = np.tile(ranks(main), (len(rank), 1))
    has_losses = np.isnan(rank).any(axis=1)
    before[has_losses] = ranks(np.where(np.isnan(rank[has_losses]), np.nan, main))
    return rank, np.fmax.reduce(np.abs(rank - before), axis=1)


def _from_network(preferences: Preferences, network: Network) -> tuple[Floats, Ints, Bools]:
    """Log-abilities (studies, T), the status of each fit, and which rows are log-abilities.

    In a large network the other rows hold scores, which give the same ranks. Only the studies that
    matter most are then refitted.
    """
    fit, outcome, main = network.fit, preferences.outcome, preferences.fit.log_abilities[0]
    count = len(network.trials.studies)
    changes: dict[int, tuple[Ints, Outcomes]] = {}
    with progress(TASK, count) as advance:
        for studies, estimates, df in without_each_study(fit.model_of(network.trials)):
            rule = preferences.rule._replace(quantile=fit.quantile_at(df)[:, None])
            for study, own in zip(studies, judged(rule.outcomes, *estimates), strict=True):
                if len(rows := np.flatnonzero(own != outcome)):
                    changes[study] = rows, own[rows]
            advance(len(studies))

    strengths, status = np.tile(main, (count, 1)), np.full(count, existence.EXISTS)
    is_fitted, refitted = np.ones(count, bool), np.array(list(changes), dtype=np.int64)
    if preferences.is_ordered_by_scores and len(changes) > preferences.affordable_fits:
        scores, wins = preferences.scores(np.arange(len(outcome)), outcome), np.abs(outcome).sum()
        for study, (rows, own) in changes.items():
            is_plain = (own != ABSENT).all() and len(rows) < wins
            strengths[study] = scores + preferences.scores(rows, own - outcome[rows])
            is_fitted[study] = not is_plain
        rank, shift = _ranks_and_shifts(strengths[refitted], main)
        leader_changes = leadership(rank, preferences)["leader_changes"].to_numpy()
        is_fitted[
            refitted[np.lexsort([refitted, -shift, ~leader_changes])[: preferences.affordable_fits]]
        ] = True
        refitted = refitted[is_fitted[refitted]]

    def outcomes_of(chosen: slice) -> Outcomes:
        batch = np.tile(outcome, (len(refitted[chosen]), 1))
        for row, study in zip(batch, refitted[chosen], strict=True):
            np.put(row, *changes[study])
        return batch

    if len(refitted):
        fits = preferences.refit(outcomes_of, len(refitted), TASK)
        strengths[refitted], status[refitted] = fits.log_abilities, fits.status
    return strengths, status, is_fitted
