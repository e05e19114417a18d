import subprocess
import sys

import pandas as pd
import pytest

import nmaplug as nm
from tests.networks import HIGHER, continuous_arms
from tests.paths import CASES
from validation.simulate import random_arms

pytestmark = pytest.mark.r

FITS = """
suppressMessages(library(netmeta))
save <- function(fit, name) saveRDS(fit, paste0(name, ".rds"))
arms <- read.csv("arms.csv", encoding = "UTF-8")
pairs <- pairwise(treatment, events, n, studlab = study, data = arms, sm = "OR")
save(netmeta(pairs, reference.group = "Zed"), "plain")
save(netmeta(TE, seTE, treat1, treat2, studlab, as.data.frame(pairs), sm = "OR", keepdata = FALSE,
             tau.preset = 0.4), "preset")
save(netmeta(TE, seTE, treat1, treat2, studlab, pairs, subset = studlab != "S00011"), "subset")
save(pairs, "not a fit")
means <- function(file) {
  arms <- read.csv(file)
  pairwise(treatment, n = n, mean = mean, sd = sd, studlab = study, data = arms, sm = "MD")
}
save(netmeta(means("large.csv")), "large")
pairs <- means("means.csv")
save(netmeta(pairs$TE, pairs$seTE, pairs$treat1, pairs$treat2, pairs$studlab, sm = "MD",
             method.tau = "REML"), "reml")
"""


@pytest.fixture(scope="module")
def arms():
    names = {"T000": "Zed", "T001": "β-blocker", "T002": "a b", "T003": "A"}
    return random_arms(1, 4, 12, multiarm=0.4).replace({"treatment": names})


@pytest.fixture(scope="module")
def fits(tmp_path_factory, arms):
    folder = tmp_path_factory.mktemp("fits")
    arms.to_csv(folder / "arms.csv", index=False)
    continuous_arms(1, studies=14).to_csv(folder / "means.csv", index=False)
    (folder / "large.csv").write_bytes((CASES / "13_large_units.csv").read_bytes())
    (folder / "fits.R").write_text(FITS)
    subprocess.run(["Rscript", "fits.R"], cwd=folder, check=True)
    return folder


def test_a_saved_fit_gives_what_its_data_give(fits, arms):
    theirs = nm.rank(nm.from_netmeta(fits / "plain.rds"), HIGHER, evidence="study")
    ours = nm.rank(nm.read_trials(arms, "OR"), HIGHER, evidence="study")
    assert theirs.network.engine == "netmeta"
    for table in ("abilities", "metrics"):
        pd.testing.assert_frame_equal(getattr(theirs, table), getattr(ours, table), atol=1e-8)
    pd.testing.assert_frame_equal(theirs.description.treatments, ours.description.treatments)
    covariates = ["study", "age", "rob"]
    pd.testing.assert_frame_equal(theirs.trials.covariates[covariates], ours.trials.covariates)


def test_a_preset_tau_and_a_subset_are_kept(fits):
    assert nm.from_netmeta(fits / "preset.rds").heterogeneity.tau == 0.4
    assert len(nm.from_netmeta(fits / "subset.rds", measure="OR").trials.studies) == 11


def test_an_rpy2_object_is_read_in_the_users_session(fits):
    script = (
        "import nmaplug, rpy2.robjects as r; "
        "print(nmaplug.from_netmeta(r.r['readRDS']('preset.rds')).heterogeneity.tau)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=fits, text=True) == "0.4\n"


def test_a_tau_that_ignores_multi_arm_covariance_is_flagged(fits):
    assert "covariance within multi-arm studies" in str(nm.from_netmeta(fits / "reml.rds"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("large.rds", {}, "very large or very small units"),
        ("not a fit.rds", {}, "but found: pairwise"),
        ("arms.csv", {}, "unreadable"),
        ("absent.rds", {}, "no such file"),
        ("plain.rds", {"measure": "RR"}, "measure is OR, not RR"),
    ],
)
def test_what_cannot_be_used_is_refused(fits, name, options, message):
    with pytest.raises(nm.InputError, match=message):
        nm.from_netmeta(fits / name, **options)
