import os
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.dta import sampling
from nmaplug.dta.sampler.chain import WARMUP, Chain
from tests.dta import examples
from tests.dta.examples import MMSE_MOCA, QUICK
from tests.paths import DATA, ROOT, SHARED
from validation.dta.peers import design_of
from validation.dta.simulate import simulate


def cautions(fit):
    return " ".join(note.text for note in fit.sample.notes)


def test_the_default_run_is_long_and_has_every_companion():
    fit = examples.stroke()
    assert fit.diagnostics["ess_bulk"].min() >= 10_000
    assert list(fit.fits["analysis"]) == [
        "main",
        "unconstrained",
        "rho-by-test",
        "sd-by-test",
        "comparative",
        "published-prior",
        "wider-prior",
    ]
    assert fit.fits["converged"].all()
    assert list(fit.fits["studies"]) == [13, 13, 13, 13, 5, 13, 13]
    assert (fit.sampling.logit_sd, fit.sampling.sd_max, fit.sample.notes) == (3, None, ())


def test_a_companion_is_the_fit_that_one_would_run_by_hand():
    data = nm.read_accuracy(MMSE_MOCA)
    both = data.counts.groupby("study")["test"].transform("nunique") == 2
    by_hand = nm.fit_dta(nm.read_accuracy(data.counts[both]), "below", companions=False)
    own = examples.stroke().companions.query("analysis == 'comparative'")
    assert own["mean"].to_numpy() == pytest.approx(by_hand.accuracy["mean"], abs=0.008)
    main = examples.stroke().accuracy["mean"].to_numpy()
    assert own["shift"].to_numpy() == pytest.approx(own["mean"].to_numpy() - main)


def test_draws_depend_on_the_seed_alone(monkeypatch):
    counts = pd.read_csv(MMSE_MOCA)
    draws = []
    for cores, seed in ((1, 1), (8, 1), (8, 2)):
        monkeypatch.setattr(sampling, "WORKERS", cores)
        data = nm.read_accuracy(counts.sample(frac=1, random_state=cores))
        draws.append(nm.fit_dta(data, "below", seed=seed, **QUICK).draws)
    assert np.array_equal(draws[0], draws[1])
    assert not np.array_equal(draws[0], draws[2])
    assert len({chain.tobytes() for chain in draws[0]}) == 4


def test_sampling_extends_itself_in_fixed_memory():
    fit = nm.fit_dta(nm.read_accuracy(DATA / "dta_large.csv"), "below", prior="published", **QUICK)
    assert fit.sampling.iterations > 1000
    assert fit.draws.shape == (4, 500, 57)
    assert fit.converged
    assert fit.diagnostics[["ess_bulk", "ess_tail"]].min(axis=None) >= 1000


@pytest.mark.parametrize("seed", [1, 2])
def test_a_large_review_is_reached_from_far_away_within_warm_up(seed):
    design = design_of(simulate(1000), model="thresholds", logit_sd=3.0, sd_max=5.0)
    chain = sampling.Chains(design, seed).members[0]
    chain.warm_up()
    truth = [0.5, 0.5, 0.25, 0.25, 0.25, 0.25, np.arccos(-0.5)]
    assert chain.draw(30, 1)[:, -7:].mean(axis=0) == pytest.approx(truth, rel=0.2)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="sends a POSIX signal")
def test_ctrl_c_stops_the_chains_in_the_middle_of_warm_up(monkeypatch):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    monkeypatch.setattr(Chain, "warm_up", lambda chain: chain.draw(1, 10**10))  # a day's work
    chains = sampling.Chains(design_of(simulate(10)), 1)
    threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        chains.warm_up("Test")
    assert not any(chain.totals.draws for chain in chains.members)


def test_a_long_run_is_announced(monkeypatch, capsys):
    monkeypatch.setattr("nmaplug.dta.fit.seconds_for", lambda design, iterations: iterations / 10)
    nm.fit_dta(examples.lone().data, **QUICK)
    assert "Sampling should take about 3 minutes" in capsys.readouterr().err


def test_badly_tuned_chains_warm_up_again(monkeypatch):
    warm_up, calls = Chain.warm_up, []

    def crippled_at_first(chain):
        warm_up(chain)
        chain.tuning.moves[:] = 1 if chain in calls else 1e-6
        calls.append(chain)

    monkeypatch.setattr(Chain, "warm_up", crippled_at_first)
    fit = nm.fit_dta(nm.read_accuracy(MMSE_MOCA), "below", **QUICK)
    assert (fit.converged, fit.sampling.warmup) == (True, 2 * WARMUP)
    assert fit.fits["dic"][0] == pytest.approx(examples.stroke().fits["dic"][0], abs=1.5)


def test_the_cap_marks_the_result_everywhere():
    with pytest.warns(nm.NmaplugWarning, match="did not converge"):
        fit = nm.fit_dta(nm.read_accuracy(MMSE_MOCA), "below", max_iterations=100)
    assert (fit.converged, fit.sampling.iterations) == (False, 100)
    assert "NOT CONVERGED" in str(fit)
    assert not fit.accuracy["converged"].any()
    assert fit.to_arviz()["posterior"].attrs["converged"] == 0


@pytest.mark.shared
@pytest.mark.parametrize("name", ["feno", "hpv", "iqcode"])
def test_real_reviews_converge(name):
    data = nm.read_accuracy(SHARED / "data" / f"{name}.csv")
    assert nm.fit_dta(data, "above", companions=False).converged


def test_great_heterogeneity_is_cut_off_only_by_a_users_bound():
    data = simulate(25, tests=1, thresholds=1, sd=3.5)
    free, fixed = (nm.fit_dta(data, sd_max=bound, **QUICK) for bound in (None, 2))
    assert free.heterogeneity["median"][:2].min() > 3
    assert (cautions(free), "may be too narrow" in cautions(fixed)) == ("", True)


def test_many_weak_priors_do_not_add_up_to_a_strong_one():
    rows = [(f"S{i}", t, k, 49, 0, 1, 60) for i in range(4) for t in "AB" for k in range(4)]
    fit = nm.fit_dta(examples.tables(rows), "below", constrained=False, **QUICK)
    assert fit.accuracy["mean"].to_numpy() == pytest.approx([0.98, 1] * 8, abs=0.02)


def test_the_priors_of_many_tests_do_not_add_up_either():
    rng = np.random.default_rng(1)
    right = rng.binomial(100, 1 / (1 + np.exp(-3 - np.array([-0.7, 0, 0.7]).repeat(24)))).reshape(
        3, 12, 2
    )
    rows = [
        (f"S{s}", f"T{t}", None, tp, 100 - tn, 100 - tp, tn)
        for s in range(3)
        for t, (tp, tn) in enumerate(right[s])
    ]
    assert nm.fit_dta(examples.tables(rows), **QUICK).accuracy["median"].mean() == pytest.approx(
        0.95, abs=0.012
    )


def test_a_lone_cell_without_errors_beside_many_others_keeps_its_uncertainty():
    rows = [(f"S{i}", t, k, 49, 6, 1, 54) for i in range(4) for t in "AB" for k in range(4)]
    data = examples.tables([*rows, ("S0", "C", 0, 49, 0, 1, 20)])
    # With no false positive in 20 people, the exact lower limit is 0.83.
    assert nm.fit_dta(data, "below", constrained=False, **QUICK).accuracy["lower"].iloc[-1] < 0.9


def test_a_cell_without_errors_keeps_its_uncertainty():
    rows = [(f"S{i}", "A", None, 40 + i, 10, 8, 50 - i) for i in range(8)]
    data = examples.tables([*rows, ("S9", "B", None, 33, 25, 0, 18)])
    weak, published = (nm.fit_dta(data, prior=p, **QUICK) for p in ("weak", "published"))
    assert weak.accuracy["lower"][2] < 0.94
    assert published.accuracy["lower"][2] > 0.98


def test_a_users_prior_is_used():
    fit = nm.fit_dta(examples.lone().data, prior=nm.Priors(-2, 0.01, 0.5), **QUICK)
    assert fit.accuracy["mean"].to_numpy() == pytest.approx(1 / (1 + np.exp(2)), abs=0.002)
    assert fit.posterior["sd_study_sensitivity"].max() < 0.5


@pytest.mark.parametrize(
    ("cells", "identified", "words"),
    [
        ([("A", 1)], [], "Every study has a single"),
        ([("A", 1), ("A", 2)], ["table"], "No study has two tests"),
        ([("A", 1), ("B", 1)], ["study"], "No study has two thresholds"),
    ],
)
def test_unidentified_components_are_named(cells, identified, words):
    rows = [(f"S{i}", t, k, 20 + k + i, 5 + k, 9 - k, 40 - k) for i in range(4) for t, k in cells]
    fit = nm.fit_dta(examples.tables(rows), "below", prior="published", **QUICK)
    assert list(fit.variance.query("identified")["level"].unique()) == identified
    assert words in cautions(fit)


def test_one_table_and_unlinked_tests_are_flagged():
    assert "come from the prior" in cautions(examples.lone())
    rows = [(f"S{i}", "AB"[i % 2], None, 20, 5, 9, 40) for i in range(4)]
    assert "groups of tests: A; B" in cautions(nm.fit_dta(examples.tables(rows), **QUICK))


@pytest.mark.parametrize(
    "options",
    [
        {"variant": "shared"},
        {"prior": "flat"},
        {"prevalence": 20},
        {"prevalence": "20%"},
        {"miss_weight": float("nan")},
        {"draws": 10},
        {"max_iterations": 1000.5},
        {"constraint": False},
        {"seed": -1},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(nm.InputError):
        nm.fit_dta(examples.lone().data, **options)


def test_what_is_not_data_or_is_too_large_is_refused():
    with pytest.raises(nm.InputError, match="read_accuracy"):
        nm.fit_dta(pd.read_csv(MMSE_MOCA))
    with pytest.raises(nm.InputError, match="More than 300"):
        nm.fit_dta(simulate(2, tests=3, thresholds=101), model="thresholds")
    with pytest.raises(nm.InputError, match="SDs of the random effects"):
        nm.Priors(sd_max=0)


def test_the_result_type_imports_no_sampler():
    code = "import sys, nmaplug.dta as d; d.AccuracyFit; print({'numba', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(sys.platform != "linux", reason="finds the user's cache by XDG_CACHE_HOME")
def test_code_is_compiled_once_even_where_the_package_cannot_be_written_to(tmp_path):
    package = shutil.copytree(
        ROOT / "nmaplug", tmp_path / "nmaplug", ignore=lambda *_: ["__pycache__"]
    )
    # A file in the cache folder's place stops even a user whom permissions would not.
    (package / "dta" / "sampler" / "__pycache__").touch()
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")

    def compiles():
        command = [sys.executable, "-m", "nmaplug", "dta", str(MMSE_MOCA), "--no-companions"]
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "check": True}
        return b"Compiling" in subprocess.run([*command, "--no-constraints"], **options).stderr

    assert [compiles(), compiles()] == [True, False]
    assert list((tmp_path / "cache").rglob("*.nbc"))
    with (package / "dta" / "sampler" / "flow.py").open("a") as kernels:
        kernels.write("# A changed kernel must not run from the cache.\n")
    assert compiles()
