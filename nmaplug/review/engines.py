"""Which engine fits which network. One R worker fits all of netmeta's, beside other work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from nmaplug.core.errors import DependencyError, NothingToPoolError, RError
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.data.pooling import for_inverse_variance
from nmaplug.nma.fit import Fitted, NetworkFit, fit_native
from nmaplug.rbridge.call import calling_r
from nmaplug.rbridge.engine import expected_seconds, fit_from, request_for
from nmaplug.spec.options import NetworkSettings

PATIENCE_SECONDS = 60


def goes_to_r(trials: Trials, settings: NetworkSettings) -> bool:
    is_quick = settings.engine == "auto" and expected_seconds(trials) < PATIENCE_SECONDS
    return is_quick or settings.engine == "netmeta"


def _for_inverse_variance(trials: Trials, settings: NetworkSettings) -> Trials | None:
    """What an engine fits. Beside a penalised fit, that must hold the reference."""
    if settings.method == "iv":
        return trials
    try:
        kept = for_inverse_variance(trials)
    except NothingToPoolError:
        return None
    return kept if settings.reference in kept.treatments else None


@contextmanager
def fitting(jobs: Sequence[tuple[Trials, NetworkSettings]]) -> Iterator[Callable[[int], Fitted]]:
    """Set R to work, and yield a function that gives the fits of the job at a position.

    The method and the reference of each job must be settled. The penalised fit is always native.
    """
    plain = [_for_inverse_variance(*job) for job in jobs]
    in_r = {k: own for k, own in enumerate(plain) if own and goes_to_r(own, jobs[k][1])}
    with ExitStack() as worker:
        if in_r:
            requests = [request_for(own, jobs[k][1].estimator) for k, own in in_r.items()]
            reply_to = worker.enter_context(calling_r(requests))

        def by_inverse_variance(position: int, trials: Trials) -> NetworkFit:
            settings, notes = jobs[position][1], list[Note]()
            if position in in_r:
                try:
                    reply = partial(reply_to, list(in_r).index(position))
                    return fit_from(reply, trials, settings.estimator)
                except (DependencyError, RError) as error:
                    if settings.engine == "netmeta":
                        raise
                    if isinstance(error, RError):
                        notes = [
                            Note("caution", f"The native engine stood in for netmeta. {error}")
                        ]
            return replace(fit_native(trials, settings.estimator), notes=tuple(notes))

        def fit_of(position: int) -> Fitted:
            (trials, settings), own = jobs[position], plain[position]
            fit = (
                by_inverse_variance(position, own).with_intervals(settings.interval)
                if own
                else None
            )
            if fit and settings.method == "iv":
                return Fitted(fit)
            penalised = fit_native(trials, settings.estimator, settings.method)
            return Fitted(
                penalised.with_intervals(settings.interval), fit and replace(fit, basis="")
            )

        yield fit_of


def fit_one(trials: Trials, settings: NetworkSettings) -> Fitted:
    with fitting([(trials, settings)]) as fit_of:
        return fit_of(0)
