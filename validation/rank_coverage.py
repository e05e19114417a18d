"""How often the 95% rank intervals cover their target.

The target is a treatment's rank among the abilities fitted to the expected preferences: the wins
and ties that the same trials would give, on average, if they were run again and again.
"""

from dataclasses import replace

import numpy as np

from nmaplug.nma.fit import fit_native
from nmaplug.ranking import davidson
from nmaplug.ranking.abilities import ranks
from nmaplug.ranking.existence import EXISTS
from nmaplug.ranking.outcomes import Pairs
from nmaplug.ranking.preferences import preferences_from
from nmaplug.ranking.uncertainty import assess_uncertainty
from validation.findings import record
from validation.simulate import CRITERION, designs

RUNS = 500
SPREADS = (1.0, 0.3)
"""Shrinking the true effects makes treatments alike, which is the hard case for ranks."""


def coverage(design, evidence):
    rng, trials = np.random.default_rng(1), design.trials
    rule = CRITERION.for_evidence(evidence, trials.measure)
    reruns = (design.rerun(rng) for _ in range(2 * RUNS))
    runs = [preferences_from(t, fit_native(t), evidence, rule, "raw", 0.5) for t in reruns]

    # Half the runs estimate the target. Pooling them, with the penalty scaled, averages them.
    first, second, size = runs[0].pairs
    pooled = Pairs(np.tile(first, RUNS), np.tile(second, RUNS), size)
    outcomes = np.concatenate([run.outcome for run in runs[RUNS:]])
    target = ranks(davidson.fit(pooled, outcomes, 0.5 * RUNS).log_abilities[0])

    limits = np.array(
        [
            assess_uncertainty(run, seed)
            .intervals.set_index("treatment")
            .loc[list(trials.treatments), ["lower", "upper"]]
            for seed, run in enumerate(runs[:RUNS])
            if run.fit.status[0] == EXISTS
        ]
    )
    covered = (limits[..., 0] <= target) & (target <= limits[..., 1])
    return {
        "runs_with_a_hierarchy": len(limits),
        "coverage": covered.mean(),
        "worst_treatment": covered.mean(axis=0).min(),
        "ranks_in_interval": np.diff(limits).mean() + 1,
        "treatments": size,
        "passed": covered.mean() >= 0.93,
    }


def main():
    rows = [
        {"design": name, "spread": spread, "evidence": evidence}
        | coverage(replace(design, effects=spread * design.effects), evidence)
        for name, design in designs().items()
        for spread in SPREADS
        for evidence in ("study", "network")
    ]
    record("rank_coverage", rows)


if __name__ == "__main__":
    main()
