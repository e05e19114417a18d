"""Accuracy along the threshold, and summary ROC curves."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, logit

from nmaplug.core.arrays import Floats
from nmaplug.core.tables import stacked
from nmaplug.dta.arrays import crude_logits
from nmaplug.dta.parts import MEASURES, SummaryRoc, ThresholdCurves
from nmaplug.dta.posterior import Posterior
from nmaplug.dta.summaries import QUANTILES, accuracy_table, describe

MOST_DRAWS = 4000
LINE_POINTS = 61
SEARCH_POINTS = 301
AREA_POINTS = 200
EDGE_SHARE = 0.025


def threshold_curves(posterior: Posterior, rng: Generator) -> ThresholdCurves | None:
    posterior, lines, best = posterior.thinned(MOST_DRAWS), [], []
    for test, axis in posterior.design.axes.items():
        cells = _cells(test, axis.grid(LINE_POINTS))
        new_study = accuracy_table(cells, posterior.new_study(cells, rng))
        limits = {f"predict_{end}": new_study[end] for end in ("lower", "upper")}
        lines.append(
            accuracy_table(cells, posterior.logits(cells)).drop(columns="label").assign(**limits)
        )

        grid = axis.grid(SEARCH_POINTS)
        accuracy = expit(posterior.logits(_cells(test, grid)))
        places = accuracy.sum(axis=1).argmax(axis=0)
        summary = {
            name: int(values[0]) for name, values in describe(places.astype(np.float64)).items()
        }
        best.append(
            {"test": test, **{name: grid[summary[name]] for name in QUANTILES}}
            | dict(zip(MEASURES, accuracy[summary["median"]].mean(axis=1), strict=True))
            | {"at_edge": bool(np.isin(places, [0, len(grid) - 1]).mean() > EDGE_SHARE)}
        )
    return (
        ThresholdCurves(pd.concat(lines, ignore_index=True), pd.DataFrame(best)) if best else None
    )


def _cells(test: str, thresholds: Floats) -> pd.DataFrame:
    return pd.DataFrame({"test": test, "threshold": thresholds, "label": ""})


def summary_roc(posterior: Posterior) -> SummaryRoc | None:
    """Logit sensitivity falls along a line as logit specificity rises.

    Its slope is the ratio of a test's two slopes on the threshold, if it has a curve. Otherwise it
    is the ratio of its two SDs between studies, which gives the HSROC curve of Rutter and Gatsonis.
    """
    design, lines, parameters = posterior.design, {}, {}
    for test in design.tests:
        cells, tables = (rows[rows["test"] == test] for rows in (design.cells, design.counts))
        centre = posterior.intercepts(cells[:1])[0]
        if test in design.axes:
            steepness, own = (
                posterior.of_test("slope", test),
                _curve_parameters(posterior, test, centre),
            )
            reach = posterior.logits(_cells(test, np.array(design.axes[test].span)))[:, 1].mean(
                axis=1
            )
        elif len(cells) == 1 and len(tables) > 1:
            steepness, reach = posterior.heterogeneity(test)[:2], crude_logits(tables)[:, 1]
            own = _bivariate_parameters(centre, posterior.heterogeneity(test))
        else:
            continue
        grid = np.linspace(reach.min(), reach.max(), LINE_POINTS)
        lines[test] = pd.DataFrame(
            {"specificity": expit(grid), **describe(_along(grid, centre, steepness))}
        )
        area = _along(logit((np.arange(AREA_POINTS) + 0.5) / AREA_POINTS), centre, steepness).mean(
            axis=0
        )
        parameters[test] = pd.DataFrame(
            [_summary(draws) for draws in (area, *own.values())], ["auc", *own]
        )
    if not lines:
        return None
    return SummaryRoc(
        stacked(lines, "test"),
        pd.concat(parameters, names=["test", "parameter"]).reset_index(),
    )


def _along(logit_specificity: Floats, centre: Floats, steepness: Floats) -> Floats:
    """Sensitivity (points, some of the draws) along the curve."""
    sens, spec, fall, rise = np.vstack([centre, steepness])[:, :: -(-centre.shape[1] // MOST_DRAWS)]
    return np.asarray(expit(sens - fall / rise * (logit_specificity[:, None] - spec)))


def _summary(draws: Floats) -> dict[str, float]:
    """A single number has no limits."""
    summary = describe(np.atleast_1d(draws))
    return {name: float(summary[name][0]) for name in (QUANTILES if np.ndim(draws) else ["median"])}


def _by_measure(name: str, draws: Floats) -> dict[str, Floats]:
    return {f"{name}_{measure}": own for measure, own in zip(MEASURES, draws, strict=True)}


def _curve_parameters(posterior: Posterior, test: str, centre: Floats) -> dict[str, Floats]:
    found = _by_measure("logit", centre)
    for role in ["slope", "sd_slope", *["shape"] * posterior.design.axes[test].has_shape]:
        found |= _by_measure(role, posterior.of_test(role, test))
    return found


def _bivariate_parameters(centre: Floats, heterogeneity: Floats) -> dict[str, Floats]:
    """With those of the HSROC model, by the equations of Harbord et al. (2007)."""
    sd_sens, sd_spec, rho = heterogeneity
    product, root = sd_sens * sd_spec, np.sqrt(sd_spec / sd_sens)
    return (
        _by_measure("logit", centre)
        | _by_measure("se_logit", centre.std(axis=1))
        | {"covariance_of_means": np.cov(centre)[0, 1]}
        | _by_measure("variance", heterogeneity[:2] ** 2)
        | {
            "covariance": rho * product,
            "correlation": rho,
            "hsroc_lambda": root * centre[0] + centre[1] / root,
            "hsroc_theta": (root * centre[0] - centre[1] / root) / 2,
            "hsroc_beta": 2 * np.log(root),
            "hsroc_variance_accuracy": 2 * product * (1 + rho),
            "hsroc_variance_threshold": product * (1 - rho) / 2,
        }
    )
