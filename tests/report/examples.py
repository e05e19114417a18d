"""Rankings that the tests of figures and reports share."""

from dataclasses import replace
from functools import cache

import pandas as pd

import nmaplug as nm
from tests.paths import CASES
from validation.simulate import random_arms

HIGHER = nm.Criterion(mcid=1.2, better="higher")
AWKWARD = (
    "MMSE<25",
    "A|B",
    "$x$",
    "@ref",
    "</script><script>",
    "{{< env HOME >}}",
    "#panic()",
    "Ødegård é",
    "阿司匹林",
    "_a_ *b* -- \\c ⟦3c⟧",
)


@cache
def case(number):
    (path,) = CASES.glob(f"{number:02d}_*.csv")
    return nm.rank(nm.read_trials(path, "OR"), HIGHER, evidence="study")


@cache
def ordinary():
    """Lower is better, with multi-arm studies, covariates and a tree that does not split."""
    trials = nm.read_trials(random_arms(5, 8, 40, multiarm=0.2), "OR")
    ranking = nm.rank(trials, nm.Criterion(mcid=1.25, better="lower"), evidence="study")
    return replace(ranking, tree=nm.partition(ranking, ["age", "rob"]))


def relabelled(names, studies, seed=2):
    arms = random_arms(seed, len(names), studies)
    return arms.assign(treatment=[names[int(code[1:])] for code in arms["treatment"]])


@cache
def awkward():
    arms = relabelled(AWKWARD, 30).rename(columns={"age": "#age $y$"})
    arms["study"] = [f"{AWKWARD[int(s[1:]) % len(AWKWARD)]} {s}" for s in arms["study"]]
    return nm.rank(
        nm.read_trials(arms, "OR"), HIGHER, evidence="study", reference="{{< env HOME >}}"
    )


@cache
def long_names():
    stems = ["Cognitive behavioural therapy with telephone follow-up", "Hydroxychloroquine/zinc"]
    names = [f"{stems[k % 2]}, schedule {k}" for k in range(50)]
    return nm.rank(nm.read_trials(relabelled(names, 90), "OR"), HIGHER, evidence="study")


def contrasts(rows, measure="MD"):
    columns = ["study", "treat1", "treat2", "TE", "seTE"]
    return nm.read_trials(pd.DataFrame(rows, columns=columns), measure)
