"""Exact Hamiltonian flow in a Gaussian with walls (Pakman and Paninski 2014).

Between walls, position − mean and velocity rotate into each other. Times are carried as the
tangent of half the angle, which makes each collision the root of a quadratic.
"""

from math import inf, sqrt

from nmaplug.core.arrays import Floats, kernel
from nmaplug.core.cholesky import solve_lower, solve_upper
from nmaplug.dta.sampler.algebra import cos_sin
from nmaplug.dta.sampler.model import HIGHER, LOWER, CoefficientPrior
from nmaplug.dta.sampler.state import CoefficientGaussian, Particle

MOST_BOUNCES = 50_000
NO_WALL = -1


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
def reflect(
    prior: CoefficientPrior, gaussian: CoefficientGaussian, particle: Particle, wall: int
) -> None:
    """Mirror the velocity in a wall, in the metric of the Gaussian. Sparse ones stay still."""
    high, low = prior.constraints[wall, HIGHER], prior.constraints[wall, LOWER]
    direction, velocity = particle.reflections[wall], particle.velocity
    if not particle.has_reflection[wall]:
        for i in range(len(direction)):
            direction[i] = 0.0
        direction[high] = 0.0 if prior.sparse[high] else 1.0
        direction[low] = 0.0 if prior.sparse[low] else -1.0
        solve_lower(gaussian.cholesky, direction)
        solve_upper(gaussian.cholesky, direction)
        particle.has_reflection[wall] = True
    size = 2 * (velocity[high] - velocity[low]) / (direction[high] - direction[low])
    for i in range(len(direction)):
        velocity[i] -= size * direction[i]


@kernel
def flow(
    prior: CoefficientPrior,
    gaussian: CoefficientGaussian,
    particle: Particle,
    position: Floats,
    duration: float,
) -> bool:
    """Move `position` for an angle of 2 arctan(duration). False at `MOST_BOUNCES`."""
    mean, velocity = gaussian.mean, particle.velocity
    for wall in range(len(prior.constraints)):
        particle.has_reflection[wall] = False
    for _ in range(MOST_BOUNCES):
        leg, hit = duration, NO_WALL
        for wall in range(len(prior.constraints)):
            high, low = prior.constraints[wall, HIGHER], prior.constraints[wall, LOWER]
            gap = max(position[high] - position[low], 0.0)
            time = time_to_wall(gap, velocity[high] - velocity[low], mean[high] - mean[low])
            if time < leg:
                leg, hit = time, wall
        cosine, sine = cos_sin(leg)
        for i in range(len(position)):
            offset = position[i] - mean[i]
            position[i] = mean[i] + cosine * offset + sine * velocity[i]
            velocity[i] = cosine * velocity[i] - sine * offset
        if hit == NO_WALL:
            return True
        reflect(prior, gaussian, particle, hit)
        duration = (duration - leg) / (1 + duration * leg)
    return False
