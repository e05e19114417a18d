"""Diagnostic fits that several test files share."""

import warnings
from functools import cache

import pandas as pd

import nmaplug as nm
from nmaplug.datasets import example_path
from nmaplug.reproduce.accuracy import published_fits
from validation.dta.simulate import simulate

MMSE_MOCA = example_path("mmse_moca")
QUICK = {"draws": 500, "companions": False}
AWKWARD = ("A|B", "$x$", "@ref", "<script>", "{{< env HOME >}}", "#panic()", "Ødegård", "_阿司匹林")

published = cache(published_fits)


def frame(rows):
    return pd.DataFrame(rows, columns=["study", "test", "threshold", "tp", "fp", "fn", "tn"])


def tables(rows):
    return nm.read_accuracy(frame(rows))


@cache
def stroke():
    return nm.fit_dta(nm.read_accuracy(MMSE_MOCA), "below")


def capped(data, **options):
    """A fit that is cut short: quick, and marked as not converged."""
    with warnings.catch_warnings(action="ignore", category=nm.NmaplugWarning):
        return nm.fit_dta(data, max_iterations=100, **options)


@cache
def unconverged():
    return capped(nm.read_accuracy(MMSE_MOCA), positive="below")


@cache
def lone():
    return nm.fit_dta(tables([("Alder", "Scan", None, 30, 5, 4, 50)]), draws=500)


@cache
def dense():
    return capped(simulate(30, tests=1, thresholds=53), companions=False)


@cache
def many_tests():
    counts = simulate(20, tests=14, thresholds=3, sd=0.2).counts
    counts["test"] = "Magnetic resonance imaging, sequence " + counts["test"]
    counts["study"] = "International Consortium for the Study of Stroke " + counts["study"]
    return capped(nm.read_accuracy(counts), positive="at-or-below", variant="sd-by-test")


@cache
def awkward():
    counts = simulate(10, tests=len(AWKWARD), thresholds=2, sd=0.2).counts
    counts["test"] = [AWKWARD[int(test[1:]) - 1] for test in counts["test"]]
    counts["study"] = [f"{AWKWARD[int(s[1:]) % len(AWKWARD)]} {s}" for s in counts["study"]]
    return nm.fit_dta(nm.read_accuracy(counts.assign(**{"#age $y$": 61.5})), "below", draws=500)


def own_cutoffs():
    """Twelve studies of one test, each with its own cut-off, which hardly matters."""
    tp = [33, 36, 30, 34, 29, 33, 31, 27, 32, 28, 30, 26]
    tn = [40, 44, 39, 45, 43, 47, 42, 48, 44, 49, 46, 50]
    rows = [
        (f"Study {k + 1}", "M", 20 + k, tp[k], 60 - tn[k], 40 - tp[k], tn[k]) for k in range(12)
    ]
    return frame(rows)


@cache
def marker():
    """One curve, with an extrapolated threshold."""
    data = simulate(14, tests=1, thresholds=12)
    return nm.fit_dta(data, at=["4", "7.5", "20"], miss_weight=3, draws=500)


@cache
def appraised():
    """One test pooled over its thresholds, with QUADAS-2 judgements and a regression."""
    counts = own_cutoffs().assign(
        site=["clinic", "$ward$"] * 6,
        rob_PS=[1, 2, 3, 1] * 3,
        rob_IT=[1] * 11 + [None],
        ac_PS=[2, 1] * 6,
    )
    return nm.fit_dta(
        nm.read_accuracy(counts), "above", model="bivariate", regress="site", draws=500
    )


@cache
def misfit():
    """The published prior spreads its thresholds over the whole range of accuracy."""
    with warnings.catch_warnings(action="ignore", category=nm.NmaplugWarning):
        return nm.fit_dta(nm.read_accuracy(own_cutoffs()), "above", prior="published", **QUICK)


@cache
def many_curves():
    counts = simulate(300, tests=14, thresholds=21, sd=0.2).counts
    counts["test"] = "Magnetic resonance imaging, sequence " + counts["test"]
    counts["rob_PS"] = 1 + pd.factorize(counts["test"])[0] % 3
    return capped(nm.read_accuracy(counts), positive="below", companions=False)
