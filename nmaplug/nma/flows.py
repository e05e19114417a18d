"""What each direct comparison contributes to a network estimate (Davies et al. 2022).

Evidence flows from one treatment to the other as a current would, and a random walk follows that
flow. Each path shares its probability equally among its comparisons. The walk cannot return, so
with F[k] its chance of being at a treatment after k steps, and R[l] its chance of ending l steps
from one,

    contribution[c, d] = U[c, d] Σ F[k][c] R[l][d] / (k + 1 + l),

where U holds the chances of each step. No path need be listed.
"""

import numpy as np

from nmaplug.core.arrays import Floats, Ints
from nmaplug.nma import gls

CELLS_AT_ONCE = 200_000
NEGLIGIBLE = 1e-16
"""Longer paths are not followed once the chance of one is below this."""


def comparison_shares(
    laplacian: Floats, estimates: tuple[Ints, Ints], direct: tuple[Ints, Ints]
) -> Floats:
    """The shares (estimates, direct comparisons), from the network's precision (T, T)."""
    size, covariance = len(laplacian), gls.centred_inverse(laplacian)
    weights, shares = np.maximum(-laplacian, 0), np.empty((len(estimates[0]), len(direct[0])))
    batch = max(1, CELLS_AT_ONCE // size**2)
    for done in range(0, len(shares), batch):
        start, end = (side[done : done + batch] for side in estimates)
        potential = covariance[start] - covariance[end]
        flow = weights * np.maximum(potential[:, :, None] - potential[:, None, :], 0)
        outflow = flow.sum(axis=2, keepdims=True)
        steps = flow / np.where(outflow > 0, outflow, 1)
        steps[np.arange(len(end)), end] = 0
        directed = steps * _path_weights(steps, start, end)
        shares[done : done + batch] = directed[:, *direct] + directed[:, *direct[::-1]]
    return shares


def _path_weights(steps: Floats, start: Ints, end: Ints) -> Floats:
    """The sum in the formula above (B, T, T), for steps of that shape."""
    at = np.eye(steps.shape[1])
    forward, remaining = [at[start, None, :]], [at[end, :, None]]
    while len(forward) < len(at) and (further := forward[-1] @ steps).max() > NEGLIGIBLE:
        forward.append(further)
        remaining.append(steps @ remaining[-1])
    before = np.arange(len(forward))
    each = 1 / (before[:, None] + 1 + before)
    return np.concatenate(forward, axis=1).mT @ each @ np.concatenate(remaining, axis=2).mT
