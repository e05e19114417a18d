"""Exact Hamiltonian flow in a Gaussian with walls (Pakman and Paninski 2014).

Between walls, position − centre and velocity rotate into each other. Times are carried as the
tangent of half the angle, which makes each collision the root of a quadratic.
"""

from math import inf, sqrt

from nmaplug.core.arrays import Floats, kernel
from nmaplug.core.cholesky import solve_lower, solve_upper
from nmaplug.dta.sampler.algebra import cos_sin
from nmaplug.dta.sampler.state import Gaussian, PooledPrior

MOST_BOUNCES = 50_000


@kernel
def time_to_wall(gap: float, speed: float, central_gap: float) -> float:
    """The first root u ≥ 0 of (2 central_gap − gap) u² + 2 speed u + gap, where the gap closes."""
    curvature = 2 * central_gap - gap
    discriminant = speed * speed - curvature * gap
    if discriminant <= 0:
        return inf
    if speed <= 0:
        return gap / (sqrt(discriminant) - speed)
    return -(speed + sqrt(discriminant)) / curvature if curvature < 0 else inf


@kernel
def reflect(prior: PooledPrior, gaussian: Gaussian, wall: int) -> None:
    """Mirror the velocity in a wall, in the metric of the Gaussian. Sparse logits stay still."""
    high, low = prior.order[wall, 0], prior.order[wall, 1]
    kick, velocity = gaussian.kicks[wall], gaussian.velocity
    if not gaussian.known[wall]:
        for i in range(len(kick)):
            kick[i] = 0.0
        kick[high] = 0.0 if prior.sparse[high] else 1.0
        kick[low] = 0.0 if prior.sparse[low] else -1.0
        solve_lower(gaussian.root, kick)
        solve_upper(gaussian.root, kick)
        gaussian.known[wall] = True
    size = 2 * (velocity[high] - velocity[low]) / (kick[high] - kick[low])
    for i in range(len(kick)):
        velocity[i] -= size * kick[i]


@kernel
def flow(prior: PooledPrior, gaussian: Gaussian, position: Floats, duration: float) -> bool:
    """Move `position` for an angle of 2 arctan(duration). False if it bounced too often."""
    centre, velocity = gaussian.centre, gaussian.velocity
    for wall in range(len(prior.order)):
        gaussian.known[wall] = False
    for _ in range(MOST_BOUNCES):
        leg, hit = duration, -1
        for wall in range(len(prior.order)):
            high, low = prior.order[wall, 0], prior.order[wall, 1]
            gap = max(position[high] - position[low], 0.0)
            time = time_to_wall(gap, velocity[high] - velocity[low], centre[high] - centre[low])
            if time < leg:
                leg, hit = time, wall
        cosine, sine = cos_sin(leg)
        for i in range(len(position)):
            offset = position[i] - centre[i]
            position[i] = centre[i] + cosine * offset + sine * velocity[i]
            velocity[i] = cosine * velocity[i] - sine * offset
        if hit < 0:
            return True
        reflect(prior, gaussian, hit)
        duration = (duration - leg) / (1 + duration * leg)
    return False
