"""The bivariate model beside maximum likelihood.

The two differ by design: the posterior allows for the uncertainty of the SDs, and is wider.
So logits and slopes must agree within a quarter of a standard error, and each SD and correlation of
lme4 must lie within one posterior SD of our median.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import logit

from nmaplug.core.accuracy import AccuracyData
from nmaplug.dta import fit_dta
from validation.dta.data_sets import data_set
from validation.dta.one_test import glmer
from validation.findings import record

MEASURES = ("sensitivity", "specificity")


def _row(quantity: str, ours: float, theirs: float, unit: float, most: float) -> dict[str, Any]:
    gap = abs(ours - theirs) / unit
    return {
        "quantity": quantity,
        "nmaplug": ours,
        "glmer": theirs,
        "gap_in_errors": gap,
        "passed": gap < most,
    }


def without_covariates(data: AccuracyData) -> Iterator[dict[str, Any]]:
    fit, theirs = fit_dta(data, companions=False), glmer(data.counts)
    for k, median in enumerate(logit(fit.accuracy["median"])):
        yield _row(f"logit {MEASURES[k]}", median, *theirs.iloc[k], 0.25)
    for k, own in enumerate(fit.heterogeneity.itertuples()):
        yield _row(own.parameter, own.median, theirs["estimate"][2 + k], fit.variance["sd"][k], 1)


def with_covariate(data: AccuracyData, name: str) -> Iterator[dict[str, Any]]:
    slopes = fit_dta(data, model="bivariate", regress=name, companions=False).regression.slopes
    values = data.covariates_by_table[name]
    theirs = glmer(data.counts, list(values - np.mean(values)))
    for k, estimate in enumerate(slopes["estimate"]):
        yield _row(f"slope of {MEASURES[k]} on {name}", estimate, *theirs.iloc[2 + k], 0.25)


def main() -> None:
    found = {name: without_covariates(data_set(name)) for name in ("mada_auditc", "mada_dementia")}
    found["metadta_qa_cov"] = with_covariate(data_set("metadta_qa_cov"), "IQCODE")
    record("dta_glmer", [{"data": name} | row for name, rows in found.items() for row in rows])


if __name__ == "__main__":
    main()
