"""Simulated networks of trials with a binary outcome, and a known truth."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import nmaplug as nm
from nmaplug.datasets import published_trials
from nmaplug.nma.fit import fit_native

CRITERION = nm.Criterion(mcid=1.2, better="higher")


def random_arms(seed, treatments, studies, *, multiarm=0.1, size=(40, 400), risk=0.3, spread=0.4):
    """A connected network in long form, with heterogeneity 0.15 and two idle covariates."""
    rng = np.random.default_rng(seed)
    effects = rng.normal(0, spread, treatments)
    popularity = rng.dirichlet(np.full(treatments, 3.0))
    rows = []
    for study in range(studies):
        count = min(treatments, 2 + (rng.random() < multiarm) * rng.choice([1, 1, 1, 2]))
        arms = rng.choice(treatments, count, replace=False, p=popularity)
        if study < treatments - 1:  # a spanning tree comes first
            arms = [study + 1, rng.integers(study + 1)]
        baseline, n = rng.normal(logit(risk), 0.4), rng.integers(*size)
        age, bias = round(rng.uniform(30, 80), 1), rng.choice(["low", "moderate", "high"])
        for arm in arms:
            chance = expit(baseline + effects[arm] + rng.normal(0, 0.15 / 2**0.5))
            rows.append((f"S{study:05d}", f"T{arm:03d}", rng.binomial(n, chance), n, age, bias))
    return pd.DataFrame(rows, columns=["study", "treatment", "events", "n", "age", "rob"])


@dataclass(frozen=True)
class Design:
    """The arms and sizes of some trials, with their fitted effects taken as the truth."""

    trials: nm.Trials
    effects: np.ndarray
    tau: float
    study: np.ndarray  # of each arm
    treatment: np.ndarray
    n: np.ndarray
    baseline: np.ndarray  # of each study
    sides: np.ndarray  # (2, comparisons) the arms of each comparison

    @classmethod
    def of(cls, trials):
        network, arms, coded = fit_native(trials), trials.arms, trials.coded
        size = len(trials.treatments)
        study = pd.Index(trials.studies).get_indexer(arms["study"])
        treatment = pd.Index(trials.treatments).get_indexer(arms["treatment"])
        n = arms["n"].to_numpy(int)
        baseline = logit((np.bincount(study, arms["events"]) + 0.5) / (np.bincount(study, n) + 1))
        position = pd.Index(study * size + treatment)
        sides = [position.get_indexer(coded.study * size + t) for t in (coded.first, coded.second)]
        effects = network.arrays("random").centred(size)[0]
        tau = network.heterogeneity.tau
        return cls(trials, effects, tau, study, treatment, n, baseline, np.array(sides))

    def rerun(self, rng, shift=0.0, **covariates):
        """The same trials, run again. `shift` is added to the log odds of each arm."""
        noise = rng.normal(0, self.tau / 2**0.5, len(self.n))
        chance = expit(self.baseline[self.study] + self.effects[self.treatment] + noise + shift)
        events = rng.binomial(self.n, chance)
        corrected = np.bincount(self.study, (events == 0) | (events == self.n))[self.study] > 0
        yes, no = events + corrected / 2, self.n - events + corrected / 2
        first, second = np.log(yes / no)[self.sides]
        se = np.sqrt((1 / yes + 1 / no)[self.sides].sum(axis=0))
        return replace(
            self.trials,
            contrasts=self.trials.contrasts.assign(effect=first - second, se=se),
            arms=self.trials.arms.assign(events=events),
            covariates=pd.DataFrame({"study": self.trials.studies, **covariates}),
            risk_of_bias=None,
        )


def designs():
    """The two networks of the ranking paper, a dense one and a sparse one."""
    trials = {name: published_trials(name) for name in ("antidepressants", "antihypertensives")}
    trials["dense"] = nm.read_trials(random_arms(1, treatments=6, studies=300), "OR")
    trials["sparse"] = nm.read_trials(random_arms(2, 25, 120, multiarm=0.2), "OR")
    return {name: Design.of(network) for name, network in trials.items()}
