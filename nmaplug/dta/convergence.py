"""Rank-normalised split R-hat, and bulk and tail effective sample sizes (Vehtari et al. 2021).

The tests hold these to ArviZ's values. Importing ArviZ would take longer than a whole fit.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from nmaplug.core.arrays import Floats

MAX_RHAT = 1.01
MIN_ESS = 1000


@lru_cache(maxsize=2)
def normal_scores(size: int) -> Floats:
    """Blom's scores of the ranks 1, 1.5, 2, ..., size."""
    return np.asarray(ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4)))


def rank_normalise(chains: Floats) -> Floats:
    _, position, ties = np.unique(chains, return_inverse=True, return_counts=True)
    return np.asarray(normal_scores(chains.size)[2 * np.cumsum(ties) - ties - 1][position])


def variances(chains: Floats) -> tuple[float, float]:
    """The variance within chains, and the estimate of the posterior variance that adds between."""
    draws = chains.shape[1]
    within = float(chains.var(axis=1, ddof=1).mean())
    return within, within * (draws - 1) / draws + float(chains.mean(axis=1).var(ddof=1))


def rhat(chains: Floats) -> float:
    within, total = variances(chains)
    return float(np.sqrt(total / within)) if within else np.inf


def effective_size(chains: Floats) -> float:
    """Sums autocorrelations by Geyer's initial monotone sequence."""
    draws = chains.shape[1]
    within, total = variances(chains)
    if total == 0:
        return float(chains.size)
    padded = 1 << (2 * draws - 1).bit_length()
    spectrum = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), padded)
    autocovariance = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=0))[:draws]
    rho = 1 - (within - autocovariance / draws) / total
    rho[0] = 1
    pairs = rho[: 2 * ((draws - 1) // 2)].reshape(-1, 2).sum(axis=1)
    kept = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    time = 2 * np.minimum.accumulate(pairs[:kept]).sum() - 1 + max(rho[2 * kept], 0)
    return float(chains.size / max(time, 1 / np.log10(chains.size)))


def diagnose_one(chains: Floats) -> tuple[float, float, float]:
    """R-hat, bulk ESS and tail ESS of draws with shape (chains, draws)."""
    half = chains.shape[1] // 2
    split = np.vstack([chains[:, :half], chains[:, -half:]])
    low, median, high = np.quantile(split, [0.05, 0.5, 0.95])
    bulk, folded = rank_normalise(split), rank_normalise(abs(split - median))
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
