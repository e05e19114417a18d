"""Rank-normalised split R-hat, and bulk and tail effective sample sizes (Vehtari et al. 2021).

The tests hold these to ArviZ's values. Importing ArviZ would take longer than a whole fit.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from nmaplug.core.arrays import Floats

MAX_RHAT = 1.01
MIN_ESS = 1000
FEW_LAGS = 21


@lru_cache(maxsize=2)
def normal_scores(size: int) -> Floats:
    """Blom's scores of the ranks 1, 1.5, 2, ..., size."""
    return np.asarray(ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4)))


def scores_in_order(ordered: Floats) -> Floats:
    """The normal score of each of some sorted values. Equal ones share their mean rank."""
    ends = np.append(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, len(ordered))
    ties = np.diff(ends, prepend=0)
    return np.repeat(normal_scores(len(ordered))[2 * ends - ties - 1], ties)


def mean_product(first: Floats, second: Floats) -> float:
    """The mean over chains of their sums of products. BLAS would leave its threads spinning."""
    return float(np.einsum("cd,cd->", first, second)) / len(first)


def variances(chains: Floats) -> tuple[Floats, float, float]:
    """The centred chains, the variance within them, and the estimate that adds that between."""
    draws, means = chains.shape[1], chains.mean(axis=1, keepdims=True)
    centred = chains - means
    within = mean_product(centred, centred) / (draws - 1)
    return centred, within, within * (draws - 1) / draws + float(means.var(ddof=1))


def rhat(chains: Floats) -> float:
    _, within, total = variances(chains)
    return float(np.sqrt(total / within)) if within else np.inf


def autocovariances(centred: Floats) -> Iterator[Floats]:
    """Those of the first few lags, which are usually enough, and then all."""
    draws = centred.shape[1]
    lags = range(min(FEW_LAGS, draws))
    yield (np.array([mean_product(centred[:, k:], centred[:, : draws - k]) for k in lags]) / draws)
    spectrum = np.fft.rfft(centred, 1 << (2 * draws - 1).bit_length())
    yield np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=0))[:draws] / draws


def effective_size(chains: Floats) -> float:
    """Sums autocorrelations by Geyer's initial monotone sequence."""
    centred, within, total = variances(chains)
    if total == 0:
        return float(chains.size)
    for autocovariance in autocovariances(centred):
        rho = np.append(1.0, 1 - (within - autocovariance[1:]) / total)
        pairs = rho[: 2 * ((len(rho) - 1) // 2)].reshape(-1, 2).sum(axis=1)
        if (pairs[:-1] <= 0).any():
            break
    kept = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    time = 2 * np.minimum.accumulate(pairs[:kept]).sum() - 1 + max(rho[2 * kept], 0)
    return float(chains.size / max(time, 1 / np.log10(chains.size)))


def diagnose_one(chains: Floats) -> tuple[float, float, float]:
    """R-hat, bulk ESS and tail ESS of draws with shape (chains, draws)."""
    half = chains.shape[1] // 2
    split = np.vstack([chains[:, :half], chains[:, -half:]])
    order = split.argsort(axis=None)
    ordered = split.ravel()[order]
    places = np.array([0.05, 0.5, 0.95]) * (len(order) - 1)
    below = ordered[places.astype(int)]
    low, median, high = below + places % 1 * (ordered[places.astype(int) + 1] - below)
    distance = np.abs(ordered - median)
    # Going outwards from the median gives two rising runs, which a stable sort only has to merge.
    middle = len(order) // 2
    outwards = np.r_[middle - 1 : -1 : -1, middle : len(order)]
    by_distance = outwards[distance[outwards].argsort(kind="stable")]

    bulk, folded = np.empty((2, *split.shape))
    bulk.ravel()[order] = scores_in_order(ordered)
    folded.ravel()[order[by_distance]] = scores_in_order(distance[by_distance])
    tail = min(effective_size((split <= limit).astype(float)) for limit in (low, high))
    return max(rhat(bulk), rhat(folded)), effective_size(bulk), tail


def diagnose(draws: Floats, parameters: list[str]) -> pd.DataFrame:
    """One row for each parameter of draws with shape (chains, draws, parameters)."""
    rhats, bulk, tail = np.array([diagnose_one(chains) for chains in np.moveaxis(draws, -1, 0)]).T
    return pd.DataFrame(
        {"parameter": parameters, "rhat": rhats, "ess_bulk": bulk, "ess_tail": tail}
    )


def smallest_ess(diagnostics: pd.DataFrame) -> float:
    return float(diagnostics[["ess_bulk", "ess_tail"]].to_numpy().min())


def has_converged(diagnostics: pd.DataFrame) -> bool:
    return bool((diagnostics["rhat"] < MAX_RHAT).all()) and smallest_ess(diagnostics) >= MIN_ESS
