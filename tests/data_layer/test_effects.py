"""Study effects against R's meta::pairwise, and against hand calculations."""

import subprocess

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.data.effects import arm_pairs
from nmaplug.data.pooling import pooled_by
from tests.readers.tables import OUTCOMES, long_table, notes

EDGE_CASES = {  # events in arms of 10, 12 and 14
    "one zero": [0, 3],
    "one full": [10, 3],
    "zero and full": [0, 12],
    "both zero": [0, 0],
    "both full": [10, 12],
    "one zero of three": [0, 3, 5],
    "two zeros of three": [0, 0, 4],
    "two full of three": [10, 12, 3],
    "three full": [10, 12, 14],
}
PAIRWISE = """
suppressMessages(library(meta))
for (sm in commandArgs(TRUE)) {
  arms <- read.csv(paste0(sm, ".csv"))
  names(arms) <- c("studlab", "treat", sub("events", "event", names(arms)[-(1:2)]))
  for (all in c(FALSE, TRUE)) {
    pairs <- suppressWarnings(do.call(pairwise, c(arms, sm = sm, allstudies = all)))
    write.csv(as.data.frame(pairs), paste0(sm, "-", all, ".csv"), row.names = FALSE)
  }
}
"""


def arms_of(studies):
    rows = [
        (study, treatment, events, n, 3.0 * n)
        for study, counts in studies.items()
        for treatment, events, n in zip("ABC", counts, (10, 12, 14), strict=False)
    ]
    return pd.DataFrame(rows, columns=["study", "treatment", "events", "n", "time"])


def table_for(measure):
    table = long_table(1, measure, studies=12).drop(columns="age")
    if "events" in table:
        table = pd.concat([table, arms_of(EDGE_CASES)[table.columns]])
    return table.sort_values(["study", "treatment"])


@pytest.fixture(scope="module")
def from_r(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairwise")
    for measure in OUTCOMES:
        table_for(measure).to_csv(folder / f"{measure}.csv", index=False)
    (folder / "pairwise.R").write_text(PAIRWISE)
    subprocess.run(["Rscript", "pairwise.R", *OUTCOMES], cwd=folder, check=True)
    return folder


@pytest.mark.r
@pytest.mark.parametrize("measure", OUTCOMES)
def test_effects_match_pairwise(measure, from_r):
    trials = pooled_by(nm.read_trials(table_for(measure), measure), "iv").trials
    ours = trials.contrasts.set_index(["study", "treatment1", "treatment2"])
    by_default, with_all = (
        pd.read_csv(from_r / f"{measure}-{flag}.csv", index_col=[0, 1, 2])[["TE", "seTE"]].dropna()
        for flag in ("FALSE", "TRUE")
    )
    assert trials.from_arms
    assert set(trials.studies) == set(by_default.index.get_level_values(0))
    np.testing.assert_allclose(ours.loc[by_default.index], by_default, rtol=1e-12, atol=1e-12)
    np.testing.assert_allclose(ours, with_all.loc[ours.index], rtol=1e-12, atol=1e-12)


@pytest.mark.r
@pytest.mark.parametrize("measure", OUTCOMES)
def test_what_pairwise_writes_reads_as_its_arms_do(measure, from_r):
    found = nm.read_trials(from_r / f"{measure}-FALSE.csv", measure).contrasts
    expected = nm.read_trials(table_for(measure), measure).contrasts
    pd.testing.assert_frame_equal(found, expected, rtol=1e-10, atol=1e-12)


def test_arm_pairs():
    first, second = arm_pairs(np.array([0, 0, 0, 1, 2, 2]))
    assert list(zip(first, second, strict=True)) == [(0, 1), (0, 2), (1, 2), (4, 5)]


def test_a_lone_full_arm_of_three_keeps_a_variance():
    """With the variance 0 that pairwise gives it, netmeta stops."""
    trials = nm.read_trials(arms_of({"S": [10, 4, 5]}), "RR")
    a, b, c = 1 / 10 - 1 / 10.5, 1 / 4.5 - 1 / 12.5, 1 / 5.5 - 1 / 14.5
    assert list(trials.contrasts["se"] ** 2) == pytest.approx([a + b, a + c, b + c])
    assert not trials.from_arms
    assert "nothing but events got the variance" in notes(trials)
