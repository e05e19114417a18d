"""Growing the tree, and describing its nodes."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nmaplug.core.arrays import Floats
from nmaplug.core.errors import listing
from nmaplug.core.progress import progress
from nmaplug.core.result import Note
from nmaplug.core.tables import typed_table
from nmaplug.core.text import plural
from nmaplug.ranking import davidson
from nmaplug.ranking.abilities import ability_table, no_abilities, ranks
from nmaplug.ranking.existence import compared, obstacle
from nmaplug.ranking.outcomes import NAMES, TIE, Pairs
from nmaplug.ranking.parts import Tree
from nmaplug.ranking.result import StudyResults
from nmaplug.ranking.reversals import reversal_sentence, reversals
from nmaplug.ranking.tree.covariates import MISSING, Covariate, coded_covariates
from nmaplug.ranking.tree.node import Node
from nmaplug.ranking.tree.strata import typical_errors
from nmaplug.spec.options import TreeSettings

SEARCH_PENALTY = 0.5
"""Stands in for a penalty of 0 while searching, as most subgroups have no plain estimate."""
NODE_COLUMNS = {
    "node": "int64",
    "parent": "Int64",
    "studies": "int64",
    **dict.fromkeys(("split_covariate", "split_value", "condition", "status", "remark"), "str"),
}
TEST_COLUMNS = {
    "node": "int64",
    "covariate": "str",
    **dict.fromkeys(("statistic", "p_value", "p_adjusted", "p_asymptotic"), "float64"),
    "df": "Int64",
    "kind": "str",
    "studies": "int64",
    "remark": "str",
}
LEAF_COLUMNS = ["node", "treatment", "rank", "log_ability", "se", "lower", "upper", "share"]


def grow_tree(results: StudyResults, settings: TreeSettings) -> Tree:
    trials, alpha = results.trials, settings.alpha
    min_studies = settings.min_studies or max(5, len(trials.treatments))
    covariates = coded_covariates(trials, settings.by, settings.levels)
    # Enough resamples that some 20 of them lie beyond each covariate's critical value.
    resamples = 1000 * max(2, math.ceil(len(covariates) / alpha / 50)) - 1

    grower = _Grower(results, covariates, alpha, min_studies, resamples)
    with progress("Looking for subgroups"):
        grower.grow(_root(results), parent=None, condition=None)
    leaves = pd.concat([no_abilities().assign(node=0), *grower.leaves], ignore_index=True)
    return Tree(
        nodes=typed_table(grower.nodes, NODE_COLUMNS),
        instability=typed_table(grower.tests, TEST_COLUMNS),
        abilities=leaves[LEAF_COLUMNS],
        membership=pd.DataFrame({"study": trials.studies, "node": grower.leaf_of_studies()}),
        covariates=tuple(covariate.name for covariate in covariates),
        levels=settings.levels,
        alpha=alpha,
        resamples=resamples,
        min_studies=min_studies,
        notes=tuple(_notes(covariates, results.settings.pseudo)),
        basis=results.digest,
    )


def _root(results: StudyResults) -> Node:
    trials, coded = results.trials, results.trials.coded
    arms = np.zeros((len(trials.studies), len(trials.treatments)), bool)
    arms[coded.study, coded.first] = arms[coded.study, coded.second] = True
    codes = {name: code for code, name in NAMES.items()}
    return Node(
        members=np.arange(len(trials.studies)),
        design=np.unique(np.packbits(arms, axis=1), axis=0, return_inverse=True)[1],
        se=typical_errors(trials),
        study=coded.study,
        pairs=Pairs(coded.first, coded.second, len(trials.treatments)),
        outcome=results.outcomes.map(codes).to_numpy().astype(np.int8),
        pseudo=results.settings.pseudo or SEARCH_PENALTY,
    )


@dataclass
class _Grower:
    """Collects the rows of the tree's tables, depth first."""

    results: StudyResults
    covariates: list[Covariate]
    alpha: float
    min_studies: int
    resamples: int
    nodes: list[dict[str, Any]] = field(default_factory=list)
    tests: list[dict[str, Any]] = field(default_factory=list)
    leaves: list[pd.DataFrame] = field(default_factory=list)

    def grow(self, node: Node, parent: int | None, condition: str | None) -> None:
        number, count = len(self.nodes) + 1, len(node.members)
        row: dict[str, Any] = {"node": number, "parent": parent, "condition": condition}
        row |= {"studies": count, "members": node.members}
        self.nodes.append(row)

        tested = []
        if count < 2 * self.min_studies:
            why = f"Too small for two subgroups of {self.min_studies} studies."
        elif (node.outcome == TIE).all():
            why = "With no win, there is nothing to test."
        else:
            why, tested = "No covariate can be tested here.", self._test(node, number)
        if tested:
            # Strong covariates tie at the smallest resampled p-value.
            best = min(tested, key=lambda t: (t["p_value"], t["p_asymptotic"], -t["statistic"]))
            if best["p_adjusted"] <= self.alpha:
                row |= {"status": "split", "remark": f"Adjusted p = {best['p_adjusted']:.2g}."}
                self._split(node, row, best["tested"])
                return
            why = f"The smallest adjusted p-value is {best['p_adjusted']:.2g}."
        row["status"] = "no split" if tested else "not tested"
        row["remark"] = f"{why} {self._rank_leaf(node, number)}".strip()

    def leaf_of_studies(self) -> list[int]:
        deepest = {study: row["node"] for row in self.nodes for study in row["members"]}
        return [deepest[study] for study in sorted(deepest)]

    def _test(self, node: Node, number: int) -> list[dict[str, Any]]:
        """Record a row for each covariate, and return those that were tested."""
        tested = []
        for covariate in self.covariates:
            known = int((covariate.codes[node.members] != MISSING).sum())
            row: dict[str, Any] = {"node": number, "covariate": covariate.name}
            row |= {"kind": covariate.kind, "studies": known}
            self.tests.append(row)
            rng = np.random.default_rng([self.results.settings.seed, number])
            test = node.test(covariate, self.min_studies, self.resamples, rng)
            if test is None:
                row["remark"] = "Not tested: no split leaves enough studies on each side."
            elif test.p_least > self.alpha:
                row["remark"] = (
                    "Not tested: it varies too little among studies of like design and size for "
                    "any result to be significant."
                )
            else:
                row |= test._asdict() | {"tested": covariate}
                tested.append(row)
        for row in tested:
            row["p_adjusted"] = min(1.0, len(tested) * row["p_value"])  # Bonferroni
        return tested

    def _split(self, node: Node, row: dict[str, Any], covariate: Covariate) -> None:
        seen, left = node.best_split(covariate, self.min_studies)
        value, *conditions = covariate.describe(seen, left)
        row |= {"split_covariate": covariate.name, "split_value": value}
        level = covariate.codes[node.members]
        sides = [np.isin(level, seen[left]), np.isin(level, seen[~left])]
        if (level == MISSING).any():
            larger = int(sides[1].sum() > sides[0].sum())
            sides[larger] |= level == MISSING
            conditions[larger] += " or missing"
        for side, condition in zip(sides, conditions, strict=True):
            self.grow(node.subset(side), row["node"], condition)

    def _rank_leaf(self, node: Node, number: int) -> str:
        """Record the leaf's hierarchy if it has one, and return what must be said about it."""
        names, pseudo = (
            np.array(self.results.trials.treatments, object),
            self.results.settings.pseudo,
        )
        if reason := obstacle(node.pairs, node.outcome, list(names), pseudo > 0):
            return f"There is no hierarchy. {reason}"
        fit, present = (
            davidson.fit(node.pairs, node.outcome, pseudo),
            compared(node.pairs, node.outcome),
        )
        covariance = davidson.covariance(node.pairs, node.outcome, fit.parameters[0])
        table = ability_table(list(names[present]), fit.log_abilities[0, present], covariance, 0)
        self.leaves.append(table.assign(node=number))
        lacking = listing(names[~present], "or", most=12)
        absent = f"No study here includes {lacking}." if lacking else ""
        return f"{absent} {self._reversals(node, ranks(fit.log_abilities[0]))}".strip()

    def _reversals(self, node: Node, rank: Floats) -> str:
        """Against the estimates that are pooled from the leaf's own studies."""
        trials, _, settings, fit = self.results
        members = np.isin(np.arange(len(trials.studies)), node.members)
        ((places, model),) = fit.model_of(trials).connected_parts(members)
        names, pooled = [trials.treatments[k] for k in places], model.random
        quantile = float(fit.quantile_at(pooled.problem.df))
        return reversal_sentence(
            reversals(names, rank[places], pooled.estimates, quantile, settings.better)
        )


def _notes(covariates: list[Covariate], pseudo: float) -> list[Note]:
    notes = [
        Note(
            "caution",
            f"{covariate.name} is missing in {plural(missing, 'study')}. Those stay "
            f"in every fit, take no part in its tests, and join the larger side of a split on it.",
        )
        for covariate in covariates
        if (missing := int((covariate.codes == MISSING).sum()))
    ]
    if pseudo == 0:
        text = f"The tree is searched with a penalty of {SEARCH_PENALTY}; its leaves have none."
        notes.append(Note("caution", text))
    return notes
