import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import nmaplug as nm
from nmaplug.rbridge import call
from nmaplug.review import engines
from tests.networks import continuous_arms, random_trials
from tests.paths import CASES, ROOT
from validation.simulate import random_arms


def zero_cells():
    arms = random_arms(0, 4, 14, multiarm=0.5, risk=0.04, size=(15, 50))
    zeros = (arms["events"] == 0).groupby(arms["study"]).agg(["sum", "size"])
    assert ((zeros["sum"] == 2) & (zeros["size"] > 2)).any()
    return arms


def rates():
    return random_arms(2, 4, 8, multiarm=0.4, risk=0.03).rename(columns={"n": "time"})


NETWORKS = {
    "zero cells, OR": (zero_cells, "OR", "DL"),
    "zero cells, RR, REML": (zero_cells, "RR", "REML"),
    "zero cells, RD": (zero_cells, "RD", "DL"),
    "multi-arm SMD, ML": (lambda: continuous_arms(1), "SMD", "ML"),
    "ratio of means": (lambda: continuous_arms(1), "ROM", "DL"),
    "large units": (lambda: continuous_arms(2, 1e8), "MD", "DL"),
    "small units": (lambda: continuous_arms(2, 1e-8), "MD", "REML"),
    "rates": (rates, "IRR", "DL"),
    "contrasts": (lambda: CASES / "08_multiarm_rounded.csv", "HR", "DL"),
    "awkward labels, no degrees of freedom": (lambda: CASES / "07_awkward_labels.csv", "OR", "DL"),
}


@pytest.mark.r
@pytest.mark.parametrize("name", NETWORKS)
def test_the_engines_agree(name):
    data, measure, estimator = NETWORKS[name]
    trials = nm.read_trials(data(), measure)
    options = {"estimator": estimator, "method": "iv"}
    with ThreadPoolExecutor(1) as off_the_main_thread:
        bridged = off_the_main_thread.submit(nm.fit_network, trials, **options).result()
    native = nm.fit_network(trials, engine="native", **options)
    assert (bridged.engine, bridged.fit.notes) == ("netmeta", ())
    close = {"rtol": 0, "atol": 1e-8 * min(1e8, trials.coded.se.min())}
    pd.testing.assert_frame_equal(bridged.estimates, native.estimates, **close)
    pd.testing.assert_frame_equal(bridged.pscores, native.pscores, rtol=0, atol=1e-8)
    theirs, ours = (np.array(astuple(n.heterogeneity)[1:], float) for n in (bridged, native))
    assert_allclose(theirs, ours, rtol=1e-8)


@pytest.mark.r
def test_netmeta_fits_inverse_variance_beside_the_penalised_model():
    trials = nm.read_trials(zero_cells(), "OR")
    network, plain = nm.fit_network(trials), nm.fit_network(trials, engine="native", method="iv")
    assert (network.fit.method, network.inverse_variance.engine) == ("penalised", "netmeta")
    pd.testing.assert_frame_equal(network.inverse_variance.estimates, plain.estimates, atol=1e-8)


@pytest.mark.r
def test_large_units_are_right_in_netmeta_too():
    network = nm.fit_network(nm.read_trials(CASES / "13_large_units.csv", "MD"), engine="netmeta")
    assert_allclose(np.array(network.fit.arrays("common"))[:, 1], [-8.2478e6, 1.5386e6], rtol=5e-5)
    assert network.heterogeneity.q == pytest.approx(0.6329, abs=5e-5)


@pytest.mark.r
def test_rs_errors_and_warnings_arrive_in_python():
    with pytest.raises(nm.RError, match=r"R stopped with: .*no_such_data"):
        call.call_r("read_metadat", name="no_such_data")
    reply = call.call_r("normalizePath", path=str(ROOT / "absent.rds"))
    assert "absent.rds" in reply.warnings[0]


def test_rs_messages_name_the_users_studies(monkeypatch):
    def failing(*_, **__):
        raise nm.RError("R stopped with: Study 's000001' lacks t000002.")

    monkeypatch.setattr(engines, "calling_r", lambda _: nullcontext(failing))
    with pytest.raises(nm.RError, match="Study 'S00001' lacks T002"):
        nm.fit_network(random_trials(1), engine="netmeta")
    stand_in = nm.fit_network(random_trials(1))
    assert stand_in.engine == "native"
    assert "stood in for netmeta" in stand_in.notes[-1].text


def test_without_rpy2_auto_is_native_and_netmeta_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "rpy2", None)
    assert nm.fit_network(random_trials(1)).engine == "native"
    with pytest.raises(nm.DependencyError, match=r"run\.py"):
        nm.fit_network(random_trials(1), engine="netmeta")


def test_auto_keeps_a_large_network_from_netmeta(monkeypatch):
    monkeypatch.setattr(engines, "calling_r", lambda *_: pytest.fail("netmeta was called"))
    assert nm.fit_network(random_trials(1, 60, 1500)).engine == "native"


def is_running(process_group):
    """A process that has ended is still listed until something collects its status."""
    listed = subprocess.check_output(["ps", "-A", "-o", "pgid=", "-o", "stat="], text=True)
    rows = map(str.split, listed.splitlines())
    return any(int(group) == process_group and state[0] != "Z" for group, state in rows)


@pytest.mark.r
@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    ("name", "status", "message"),
    [("SIGINT", 1, "Aborted!"), ("SIGTERM", 143, ""), ("SIGKILL", -9, "")],
)
def test_r_ends_with_the_command(tmp_path, name, status, message):
    random_arms(1, 60, 1500).to_csv(tmp_path / "trials.csv", index=False)  # minutes of R's work
    (scratch := tmp_path / "scratch").mkdir()
    options = ["--measure", "OR", "--better", "higher", "--engine", "netmeta"]
    with subprocess.Popen(
        [sys.executable, "-m", "nmaplug", "network", "trials.csv", *options],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while not list(scratch.glob("*/Rtmp*")):  # R has started
            assert command.poll() is None
            time.sleep(0.1)
        send = os.killpg if name == "SIGINT" else os.kill  # Ctrl-C goes to the whole group.
        send(command.pid, signal.Signals[name])
        said = command.communicate(timeout=60)[1]
    assert (command.returncode, said.strip()) == (status, message)
    assert name == "SIGKILL" or list(scratch.iterdir()) == []
    assert any(not is_running(command.pid) or time.sleep(0.1) for _ in range(100))


@pytest.mark.r
def test_a_worker_that_dies_at_once_is_an_error(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "no-such-encoding")
    with pytest.raises(nm.RError, match="R left no answer"):
        call.call_r("versions", more_than_a_pipe_holds=[0.5] * 100_000)


@pytest.mark.r
def test_a_worker_serves_again_unless_it_was_left_busy_or_the_setting_has_changed(monkeypatch):
    def worker():
        return call.call_r("Sys.getpid").value

    first = worker()
    assert worker() == first
    with pytest.raises(KeyboardInterrupt), call.calling_r([("Sys.sleep", {"time": 600})]):
        raise KeyboardInterrupt
    assert (second := worker()) != first
    monkeypatch.setenv("R_LIBS", "elsewhere")
    assert worker() != second
