"""Fits that netmeta makes and saves, once for all tests."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import nmaplug as nm
from tests.networks import continuous_arms
from tests.paths import CASES
from validation.simulate import random_arms

NAMES = {"T000": "Zed", "T001": "β-blocker", "T002": "a b", "T003": "A"}


@pytest.fixture(scope="session")
def arms():
    return random_arms(1, 4, 12, multiarm=0.4).replace({"treatment": NAMES})


@pytest.fixture(scope="session")
def rare(arms):
    events = np.random.default_rng(1).binomial(arms["events"], 0.08)
    return arms.assign(events=np.where(arms["study"] == "S00004", 0, events))


@pytest.fixture(scope="session")
def fits(tmp_path_factory, arms, rare):
    folder = tmp_path_factory.mktemp("fits")
    arms.to_csv(folder / "arms.csv", index=False)
    rare.to_csv(folder / "rare.csv", index=False)
    continuous_arms(1, studies=14).to_csv(folder / "means.csv", index=False)
    (folder / "large.csv").write_bytes((CASES / "13_large_units.csv").read_bytes())
    subprocess.run(["Rscript", Path(__file__).with_name("fits.R")], cwd=folder, check=True)
    return folder


@pytest.fixture
def read(fits):
    def read(name, **options):
        return nm.from_netmeta(fits / f"{name}.rds", **options)

    return read
