"""Real files that were made for other tools."""

import numpy as np
import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.data.pooling import pooled_by
from tests.paths import SHARED
from tests.readers.tables import assert_same, refusal

pytestmark = pytest.mark.shared

FILES = SHARED / "files"
PASI = {"events": "rPASI90", "n": "nPASI90"}
TRIALS = {  # the measure, the options, and the studies, treatments and comparisons
    "bugs_tsd2_1.txt": ("OR", {}, (22, 2, 22)),
    "bugs_tsd2_2.txt": (None, {"merge_arms": True}, (10, 2, 10)),
    "bugs_tsd2_5.txt": ("MD", {}, (7, 5, 9)),
    "bugs_tsd2_7.txt": ("MD", {}, (7, 5, 9)),
    "cinema_long_elliott.csv": ("OR", {}, (22, 6, 30)),
    "cinema_wide_semicolon.csv": ("OR", {}, (22, 6, 30)),
    "gemtc_afstroke_data.csv": ("OR", {}, (25, 17, 55)),
    "metainsight_binary_long.csv": ("OR", {}, (12, 7, 12)),
    "metainsight_binary_wide.csv": ("OR", {}, (12, 7, 12)),
    "metainsight_binary_wide.xlsx": ("OR", {}, (3, 6, 7)),
    "metainsight_continuous_long.csv": ("SMD", {}, (45, 4, 45)),
    "multinma_parkinsons.csv": ("MD", {}, (7, 5, 9)),
    "nmastudio_long.csv": ("RR", {"columns": PASI}, (97, 20, 127)),
    "pairwise_layout_generated_diabetes.csv": ("OR", {}, (22, 6, 30)),
}
ACCURACY = {  # the studies and the tables
    "diagmeta_Schneider2017.csv": (29, 150),
    "metadta_qa_cov.csv": (13, 13),
    "metadta_standard.csv": (13, 13),
}


def read(name):
    measure, options, _ = TRIALS[name]
    return nm.read_trials(FILES / name, measure, **options)


@pytest.mark.parametrize("name", TRIALS)
def test_trials_are_read_and_ranked(name):
    trials = read(name)
    kept = pooled_by(trials, "iv").trials
    assert (len(kept.studies), len(kept.treatments), len(kept.contrasts)) == TRIALS[name][2]
    rule = nm.Criterion(mcid=1.2 if trials.measure.is_ratio else 0.2, better="lower")
    network = nm.fit_network(trials, engine="native")
    ranking = nm.rank(network, rule, evidence="study", robustness=False)
    assert ranking.metrics["pscore_random"].mean() == pytest.approx(0.5)


@pytest.mark.parametrize("name", ACCURACY)
def test_accuracy_is_read(name):
    counts = nm.read_accuracy(FILES / name).counts
    assert (counts["study"].nunique(), len(counts)) == ACCURACY[name]


def test_long_and_wide_files_are_identical():
    assert_same(read("metainsight_binary_long.csv"), read("metainsight_binary_wide.csv"))


def test_pairwise_output_matches_its_arms():
    pairs, arms = read("pairwise_layout_generated_diabetes.csv"), read("cinema_long_elliott.csv")
    assert_same(pairs, arms, ["contrasts", "arms"], exact=False)
    assert pairs.covariates.equals(arms.covariates[["study", "rob"]])
    message = str(refusal(FILES / "pairwise_layout_generated_diabetes.csv", "RR"))
    assert '"TE" holds the OR' in message


def test_parkinsons_agrees_in_four_forms():
    contrasts = {"effect": "diff", "se": "se_diff"}
    forms = [read(f) for f in ("multinma_parkinsons.csv", "bugs_tsd2_5.txt", "bugs_tsd2_7.txt")]
    forms.append(nm.read_trials(FILES / "multinma_parkinsons.csv", "MD", columns=contrasts))
    first, *others = (
        nm.fit_network(trials, engine="native").estimates[["effect", "se"]] for trials in forms
    )
    for other in others:  # the files round their errors to three decimals
        np.testing.assert_allclose(other, first, atol=0.002)


@pytest.mark.parametrize(
    ("name", "tidy", "columns"),
    [
        ("diagmeta_Schneider2017.csv", "feno.csv", ["threshold", "tp", "fp", "fn", "tn"]),
        ("metadta_qa_cov.csv", "iqcode.csv", ["study", "threshold", "tp", "fp", "fn", "tn"]),
    ],
)
def test_accuracy_matches_its_tidy_form(name, tidy, columns):
    found, expected = nm.read_accuracy(FILES / name).counts, pd.read_csv(SHARED / "data" / tidy)
    assert sorted(found[columns].to_numpy().tolist()) == sorted(
        expected[columns].to_numpy().tolist()
    )


def test_antidepressants_read_by_drug_name():
    path = SHARED / "data" / "data_antidepressants.csv"
    trials = nm.read_trials(path, "OR")
    assert (len(trials.studies), len(trials.contrasts)) == (179, 185)
    assert trials.treatments[0] == "agomelatine"
    assert "Laakman1988" in trials.studies  # the file has a Latin-1 no-break space after it
    assert trials.risk_of_bias == "OverallRoB"
    age = trials.covariates.set_index("study").loc["Hale2010 (CL3-20098-045)", "age_mean"]
    assert age == pytest.approx((41.8 * 252 + 42.7 * 263) / 515)
    names = {"study": "study_name", "treatment": "drug_name", "events": "Responders", "n": "Ntotal"}
    assert_same(nm.read_trials(path, "OR", columns=names), trials)
