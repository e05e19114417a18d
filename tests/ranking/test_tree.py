import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import chdtri

import nmaplug as nm
from nmaplug.ranking.tree.asymptotic import FAR_TAIL, max_lm_p_value, sup_lm_p_value
from nmaplug.ranking.tree.instability import instability
from nmaplug.reproduce.ranking import with_paper_covariates
from tests.networks import HIGHER, published, random_trials, trials_with
from tests.paths import DATA
from validation.peers import run_r
from validation.simulate import Design
from validation.tree_calibration import splitting_rate, tied_to_size, tied_to_treatments

FORWARD, BACKWARD = ["A>B", "B>C", "A>C", "A=B"], ["B>A", "C>B", "C>A", "B=C"]


def tree_of(trials, by, **options):
    return nm.partition(nm.rank(trials, HIGHER, robustness=False), by, **options)


@pytest.fixture(scope="module")
def planted():
    return pd.read_csv(DATA / "planted_subgroups.csv")


def test_both_planted_splits_are_found_and_no_third(planted):
    tree = tree_of(nm.read_trials(planted, "OR"), ["age", "ROB", "weeks"])
    splits = tree.nodes.query("status == 'split'")
    assert list(splits["split_covariate"]) == ["age", "rob"]
    assert float(splits["split_value"].iloc[0]) == pytest.approx(60, abs=1)
    assert (splits["parent"].iloc[1], splits["split_value"].iloc[1]) == (1, "high")
    leaders = tree.abilities.query("rank == 1")["treatment"]
    assert list(leaders) == ["Drug A", "Drug E", "Drug A"]


def test_a_leaf_is_ranked_as_its_studies_alone_would_be(planted):
    tree = tree_of(nm.read_trials(planted, "OR"), ["age", "rob"])
    for node, members in tree.membership.groupby("node"):
        alone = nm.read_trials(planted[planted["study"].isin(members["study"])], "OR")
        expected = nm.rank(alone, HIGHER, evidence="study", robustness=False).abilities[
            ["log_ability", "se"]
        ]
        assert_allclose(tree.abilities.query(f"node == {node}")[["log_ability", "se"]], expected)


def test_the_tree_ignores_row_order(planted):
    one, other = (
        tree_of(nm.read_trials(rows, "OR"), ["age", "weeks"])
        for rows in (planted, planted.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(one.instability, other.instability)


@pytest.mark.shared
def test_the_antidepressants_have_no_subgroup():
    trials = with_paper_covariates(published("antidepressants").trials)
    tree = tree_of(trials, list(trials.covariates.columns[1:]))
    assert list(tree.nodes["status"]) == ["no split"]
    assert tree.instability["p_value"].notna().sum() == 5


@pytest.mark.parametrize("covariates_of", [tied_to_treatments, tied_to_size])
def test_covariates_tied_to_the_design_seldom_split(covariates_of):
    design = Design.of(random_trials(1, treatments=6, studies=150))
    assert splitting_rate(design, covariates_of, runs=100) <= 0.11


@pytest.mark.r
@pytest.mark.parametrize(("df", "drift"), [(1, 0.0), (4, 0.4), (12, 0.25)])
def test_statistics_and_asymptotic_p_values_match_strucchange(df, drift):
    rng = np.random.default_rng(df)
    x, level = rng.permutation(120), rng.integers(0, 5, 120)
    scores = rng.normal(size=(120, df)) @ rng.normal(size=(df, df))
    scores[:, 0] += drift * ((x > 60) + (level > 2))
    theirs = run_r(
        "strucchange",
        "tests",
        scores=scores.tolist(),
        continuous=x.tolist(),
        level=level.tolist(),
        trim=0.1,
    )
    for kind, (statistic, p_value) in theirs.items():
        ours = instability(scores, x if kind == "continuous" else level, kind, 0 * x, 5, 9, rng)
        assert ours.statistic == pytest.approx(statistic, abs=1e-6)
        assert ours.p_asymptotic == pytest.approx(p_value, abs=0.01)


@pytest.mark.r
def test_sup_lm_p_values_match_strucchange_up_to_0_8():
    cases = [
        (float(chdtri(df, beyond)), df, trim)
        for df, beyond, trim in itertools.product(
            (1, 2, 5, 10, 19, 40), (0.3, 0.2, 0.1, 0.02, 0.002, 1e-4), (0.1, 0.15, 0.27)
        )
    ]
    statistic, df, trim = zip(*cases, strict=True)
    theirs = run_r("strucchange", "sup_lm_p_values", statistic=statistic, df=df, trim=trim)
    ours, sound = np.array([sup_lm_p_value(*case) for case in cases]), np.less(theirs, 0.8)
    assert_allclose(ours[sound], np.array(theirs)[sound], atol=0.01)


def test_sup_lm_p_values_near_1_match_simulated_bridges():
    """Above 0.8 strucchange's curve is itself off, by up to 0.04, so simulation is the judge."""
    walks = np.random.default_rng(0).standard_normal((20_000, 1000), np.float32).cumsum(axis=1)
    t = np.arange(100, 901, dtype=np.float32) / 1000
    largest = ((walks[:, 99:900] - t * walks[:, -1:]) ** 2 / (1000 * t * (1 - t))).max(axis=1)
    for p_value in (0.8, 0.9, 0.95, 0.99):
        statistic = float(np.quantile(largest, 1 - p_value))
        assert sup_lm_p_value(statistic, 1, 0.1) == pytest.approx(p_value, abs=0.01)


@pytest.mark.parametrize("df", [1, 6, 100, 300])
def test_the_far_tail_joins_the_exact_p_values(df):
    near, far = (float(chdtri(df, FAR_TAIL * factor)) for factor in (1.001, 0.999))
    assert sup_lm_p_value(far, df, 0.1) == pytest.approx(sup_lm_p_value(near, df, 0.1), rel=0.15)
    cuts = np.array([0.25, 0.5, 0.75])
    assert max_lm_p_value(far, df, cuts) == pytest.approx(max_lm_p_value(near, df, cuts), rel=0.15)


def test_too_small_is_not_tested_which_differs_from_no_split():
    small = tree_of(trials_with(*FORWARD, x=range(4)), "x")
    assert list(small.nodes["status"]) == ["not tested"]
    assert small.instability.empty
    assert list(tree_of(trials_with(*FORWARD * 8, x=range(32)), "x").nodes["status"]) == [
        "no split"
    ]


def test_a_covariate_that_only_labels_the_comparison_is_not_tested():
    tree = tree_of(
        trials_with(*["A>B", "A=B"] * 10, *["C>B", "B=C"] * 10, x=["u"] * 20 + ["v"] * 20), "x"
    )
    assert list(tree.nodes["status"]) == ["not tested"]
    assert "varies too little" in tree.instability["remark"].item()


def test_studies_with_a_missing_value_stay_in_the_tree():
    x = np.arange(72.0)
    x[[1, 5, 70]] = np.nan
    tree = tree_of(trials_with(*FORWARD * 12, *BACKWARD * 6, x=x), "x")
    assert list(tree.nodes["studies"]) == [72, 49, 23]
    assert list(tree.nodes["condition"][1:]) == ["x ≤ 47 or missing", "x > 47"]
    assert "missing in 3 studies" in str(tree)


@pytest.mark.parametrize(
    ("others", "remark", "ranked"),
    [
        (["A=B", "B=C", "C=D", "A=D"], "Every comparison is a tie", 0),
        (["B>A", "D>C"], "No comparison links these groups of treatments: A and B; C and D", 0),
        (["B>A", "C>B"], "No study here includes D", 3),
    ],
)
def test_a_leaf_invents_no_ranks(others, remark, ranked):
    results = ["A>B", "B>C", "C>D", "A>D"] * 10 + others * 10
    tree = tree_of(trials_with(*results, x=["u"] * 40 + ["v"] * (len(results) - 40)), "x")
    assert remark in tree.nodes["remark"].iloc[2]
    assert len(tree.abilities.query("node == 3")) == ranked


def test_sixty_categories_are_split_into_their_two_true_groups():
    backward = np.random.default_rng(0).random(60) < 0.4
    results = [result for flag in backward for result in (BACKWARD if flag else FORWARD) * 2]
    tree = tree_of(
        trials_with(*results, site=[f"site {k:02d}" for k in range(60) for _ in range(8)]), "site"
    )
    assert (tree.membership["node"].to_numpy()[::8] == 2).tolist() == (
        backward == backward[0]
    ).tolist()


def test_ordered_levels_are_cut_in_their_order():
    bias = ["low"] * 24 + ["some"] * 24 + ["high"] * 24
    trials = trials_with(*FORWARD * 12, *BACKWARD * 6, bias=bias)
    tree = tree_of(trials, "bias", levels={"bias": ["Low", "Some", "High"]})
    assert tree.instability["kind"].iloc[0] == "ordered"
    assert list(tree.nodes["condition"][1:]) == ["bias is low or some", "bias is high"]
    with pytest.raises(nm.InputError, match="lacks some"):
        tree_of(trials, "bias", levels={"bias": ["low", "high"]})


def test_the_tree_judges_study_results_whatever_the_evidence_of_the_ranking():
    one, other = (
        nm.partition(nm.rank(random_trials(1), HIGHER, evidence=evidence), "age")
        for evidence in ("network", "study")
    )
    assert one.instability["statistic"].notna().all()
    pd.testing.assert_frame_equal(one.instability, other.instability)
    pd.testing.assert_frame_equal(one.abilities, other.abilities)
