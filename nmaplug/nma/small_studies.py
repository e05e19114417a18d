"""The test of small-study effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmaplug.core.parts import Part
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import NetworkFit
from nmaplug.nma.interactions import Interactions, design_of
from nmaplug.nma.methods import errors_by_size

FEW_STUDIES = 10
"""With fewer, neither a funnel plot nor a test of it shows much."""


@dataclass(frozen=True, eq=False)
class SmallStudies(Part):
    """The regression of the effects against the reference on their standard errors.

    Attributes:
        test: `studies, estimate, se, lower, upper, p_value`, in one row. A positive slope means
            that the less precise studies find higher effects against the reference.
    """

    test: pd.DataFrame


def assess_small_studies(trials: Trials, fit: NetworkFit, reference: str) -> SmallStudies | None:
    """None unless enough studies hold the reference, and their precision varies."""
    model, place = fit.model_of(trials), trials.treatments.index(reference)
    study, first, second, _, se = model.common.problem.contrasts
    if fit.method == "penalised":  # With few events, a study's own error goes with its effect.
        se = errors_by_size(trials) * np.median(se / errors_by_size(trials))
    meets = (first == place) | (second == place)
    counts = np.bincount(study, meets)
    mean_se = np.bincount(study, se * meets) / np.maximum(counts, 1)
    own = mean_se[counts > 0]
    if len(own) < FEW_STUDIES or own.std() <= 1e-9 * own.mean():
        return None
    design = design_of((mean_se[:, None] - own.mean()) / own.std(), model.size, place, common=True)
    found, slope = Interactions(model, design, fit), np.eye(model.size)[-1:]
    if not found.squares.is_identified(slope).all():
        return None
    return SmallStudies(pd.DataFrame({"studies": len(own), **found.estimates(slope, own.std())}))
