"""Which engine fits which network. One R worker fits all of netmeta's, beside other work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial

from nmaplug.core.errors import DependencyError, RError
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import NetworkFit, fit_native
from nmaplug.rbridge.call import calling_r
from nmaplug.rbridge.engine import expected_seconds, fit_from, request_for
from nmaplug.spec.options import NetworkSettings

PATIENCE_SECONDS = 60


def goes_to_r(trials: Trials, settings: NetworkSettings) -> bool:
    is_quick = settings.engine == "auto" and expected_seconds(trials) < PATIENCE_SECONDS
    return is_quick or settings.engine == "netmeta"


@contextmanager
def fitting(
    jobs: Sequence[tuple[Trials, NetworkSettings]],
) -> Iterator[Callable[[int], NetworkFit]]:
    """Set R to work, and yield a function that gives the fit of the job at a position."""
    in_r = [position for position, job in enumerate(jobs) if goes_to_r(*job)]
    with ExitStack() as worker:
        if in_r:
            requests = [request_for(jobs[k][0], jobs[k][1].estimator) for k in in_r]
            reply_to = worker.enter_context(calling_r(requests))

        def fit_of(position: int) -> NetworkFit:
            trials, settings = jobs[position]
            notes: tuple[Note, ...] = ()
            if position in in_r:
                try:
                    reply = partial(reply_to, in_r.index(position))
                    return fit_from(reply, trials, settings.estimator)
                except (DependencyError, RError) as error:
                    if settings.engine == "netmeta":
                        raise
                    if isinstance(error, RError):
                        text = f"The native engine stood in for netmeta. {error}"
                        notes = (Note("caution", text),)
            return replace(fit_native(trials, settings.estimator), notes=notes)

        yield fit_of


def fit_one(trials: Trials, settings: NetworkSettings) -> NetworkFit:
    with fitting([(trials, settings)]) as fit_of:
        return fit_of(0)
