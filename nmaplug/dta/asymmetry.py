"""The test of funnel asymmetry of Deeks, Macaskill and Irwig (2005)."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from nmaplug.dta.design import Design
from nmaplug.dta.parts import Asymmetry

FEWEST_STUDIES = 10


def assess_asymmetry(design: Design) -> Asymmetry | None:
    """Regress log odds ratios on 1 / √ESS, weighted by the ESS, which is 4 n₁ n₀ / (n₁ + n₀)."""
    points, tests = _points(design.counts), []
    for test, own in points.groupby("test"):
        size = own["effective_size"].to_numpy()
        if len(own) >= FEWEST_STUDIES and size.std() > 1e-9 * size.mean():
            line, covariance = np.polyfit(size**-0.5, own["log_dor"], 1, w=size**0.5, cov=True)
            se = max(covariance[0, 0] ** 0.5, 1e-9)
            p_value = 2 * stdtr(len(own) - 2, -abs(line[0] / se))
            tests.append((test, len(own), line[1], line[0], se, p_value))
    table = pd.DataFrame(tests, columns=["test", "studies", "intercept", "slope", "se", "p_value"])
    return (
        Asymmetry(table, points[points["test"].isin(table["test"])].reset_index(drop=True))
        if tests
        else None
    )


def _points(counts: pd.DataFrame) -> pd.DataFrame:
    """One table for each study and test: that nearest to the test's median threshold."""
    medians = counts.groupby(["study", "test"])["threshold"].median().groupby("test").median()
    distance = (counts["threshold"] - counts["test"].map(medians)).abs()
    rows = counts.loc[distance.sort_values(kind="stable").index].drop_duplicates(["study", "test"])
    tp, fp, fn, tn = cells = rows[["tp", "fp", "fn", "tn"]].to_numpy(np.float64).T
    log_dor = np.array([1, -1, -1, 1]) @ np.log(cells + 0.5 * (cells == 0).any(axis=0))
    size = 4 * (tp + fn) * (fp + tn) / cells.sum(axis=0)
    points = rows[["study", "test", "threshold"]].assign(log_dor=log_dor, effective_size=size)
    return points.sort_values(["test", "study"])
