"""The studies as CINeMA's web application takes them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nmaplug.certainty.grades import grade_of
from nmaplug.core.trials import Trials
from nmaplug.nma.description import coded_levels

OF_ARMS = {
    **dict.fromkeys(["OR", "RR", "RD"], (("events", "r"), ("n", "n"))),
    **dict.fromkeys(["MD", "SMD", "ROM"], (("mean", "y"), ("sd", "sd"), ("n", "n"))),
}
OF_PAIRS = (("treatment1", "t1"), ("treatment2", "t2"), ("effect", "effect"), ("se", "se"))


def cinema_input(trials: Trials, grades: Mapping[str, str]) -> pd.DataFrame:
    """One row an arm where CINeMA can compute the effects, and else one row a pair."""
    of_arms = OF_ARMS.get(trials.measure.code) if trials.from_arms else None
    rows = trials.arms if of_arms else trials.contrasts
    names = dict((("treatment", "t"), *of_arms) if of_arms else OF_PAIRS)
    study = pd.Index(trials.studies).get_indexer(pd.Index(rows["study"]))
    table = {"study": rows["study"], "id": study + 1} | {
        new: rows[old] for old, new in names.items()
    }
    for column, name in (("rob", trials.risk_of_bias), ("indirectness", trials.indirectness)):
        codes, levels = coded_levels(trials.covariates[name]) if name else (0 * study, [None])
        found = (level and grade_of(level, grades) for level in levels)
        known = np.array([np.nan if grade is None else grade + 1 for grade in found])
        table[column] = pd.Series(known[codes[study]]).astype("Int64")
    return pd.DataFrame(table)
