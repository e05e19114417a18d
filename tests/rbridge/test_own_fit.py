"""A user's own fit, against the numbers that netmeta itself gives for it."""

import hashlib
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.text import Text

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.nma.fit import fit_native
from nmaplug.plots.forest import plot_forest
from nmaplug.plots.funnel import plot_funnel
from nmaplug.report.command import command_for
from tests.networks import HIGHER, LOWER
from tests.report.conftest import text_of  # noqa: F401

pytestmark = pytest.mark.r

COLUMNS = {"effect": "TE", "se": "seTE", "lower": "lower", "upper": "upper"}


@pytest.fixture
def appendix(request):
    return request.getfixturevalue("text_of")


def netmetas(fits, name, rows):
    table = pd.read_csv(fits / f"{name}.csv", index_col=["treatment1", "treatment2"])
    return table.loc[pd.MultiIndex.from_frame(rows[["treatment1", "treatment2"]])]


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)))


@pytest.mark.parametrize(
    ("name", "model"),
    [
        *((name, "random") for name in ("plain", "preset", "levels", "t", "reml", "own names")),
        *((name, "random") for name in ("franchini", "linde", "dogliotti", "incr")),
        *(("Inverse", "random"), ("LRP", "random")),
        *((name, "common") for name in ("common", "MH", "NCH")),
    ],
)
def test_estimates_limits_and_p_scores_are_the_fits(fits, read, name, model, tmp_path):
    ranking = nm.rank(read(name), nm.Criterion(mcid=1.2, better="higher"))
    ranking = nm.load(nm.save(ranking, tmp_path))
    assert ranking.fit.main == model
    for rows in (ranking.fit.rows(), ranking.preferences):
        theirs = netmetas(fits, name, rows)
        for ours, stem in COLUMNS.items():
            np.testing.assert_allclose(rows[ours], theirs[f"{stem}.{model}"], rtol=0, atol=1e-10)
    if model == "random":
        predicted = ranking.fit.rows()["predict_upper"]
        np.testing.assert_allclose(predicted, theirs["upper.predict"], rtol=0, atol=1e-10)
    scores = pd.read_csv(fits / f"{name}.csv").groupby("treatment1")["pscore"].first()
    metrics = ranking.metrics
    np.testing.assert_allclose(metrics[f"pscore_{model}"], scores[metrics["treatment"]], atol=1e-10)
    np.testing.assert_allclose(metrics["sucra"], metrics[f"pscore_{model}"], atol=0.01)


def test_a_saved_fit_gives_what_its_data_give(read, arms):
    theirs = nm.rank(read("plain"), HIGHER, evidence="study")
    ours = nm.rank(nm.read_trials(arms, "OR"), HIGHER, evidence="study", reference="Zed")
    assert theirs.network.engine == "netmeta"
    for table in ("abilities", "metrics"):
        pd.testing.assert_frame_equal(getattr(theirs, table), getattr(ours, table), atol=1e-8)
    pd.testing.assert_frame_equal(theirs.trials.arms, ours.trials.arms)
    pd.testing.assert_frame_equal(theirs.trials.covariates, ours.trials.covariates, check_like=True)


def test_fits_and_pairs_from_wide_data_have_the_arms_and_covariates_of_those_data(fits, read):
    own, data = read("franchini").trials, nm.read_trials(fits / "franchini data.csv", "MD")
    pd.testing.assert_frame_equal(own.arms, data.arms)
    assert list(own.covariates) == ["study"]

    columns = {"events": "resp", "study": "id"}
    data = nm.read_trials(fits / "linde data.csv", "OR", columns=columns)
    assert (data.arms["study"].value_counts() == 3).any()
    for own in (read("linde").trials, nm.read_trials(fits / "linde pairs.csv", "OR")):
        assert list(own.covariates) == ["study", "year", "age"]
        for table in ("arms", "contrasts", "covariates"):
            pd.testing.assert_frame_equal(getattr(own, table), getattr(data, table))
        assert '"remi1"' in str(own)
    assert "loss" in read("linde", characteristics=["loss"]).trials.covariates


def test_covariates_keep_their_types_and_the_fits_own_columns_are_none(read):
    covariates = read("own names").trials.covariates
    assert list(covariates) == ["study", "bias", "start", "funded", "site", "visits"]
    assert list(covariates["bias"].cat.categories) == ["low", "unclear", "high"]
    assert covariates["start"].iloc[0] == pytest.approx(2002.5, abs=0.01)
    assert set(covariates["site"]) == {"Zürich", "Liège"}
    assert list(covariates["funded"].fillna("")[:3]) == ["", "TRUE", "FALSE"]
    np.testing.assert_array_equal(covariates["visits"][:3], [np.nan, 2, 3])
    assert list(read("Inverse").trials.covariates) == ["study"]


def test_rows_that_netmeta_left_out_are_named(read):
    for name, study, reason in [
        ("dogliotti", "WASPO, 2007", "no estimate"),
        ("MH", "S00004", "no estimate"),
        ("subset", "S00011", "its subset"),
    ]:
        network = read(name, measure="OR")
        assert study not in network.trials.studies
        (note,) = (note.text for note in network.notes if note.kind == "excluded")
        assert study in note
        assert reason in note
    assert "did not keep its data" in str(read("preset"))


def test_the_reference_is_the_fits_unless_one_is_given(fits, read):
    assert (read("plain").reference, read("plain", reference="a b").reference) == ("Zed", "a b")
    words = ["network", fits / "plain.rds", "--better", "lower"]
    assert "estimates against Zed" in run(*words).output
    assert "estimates against a b" in run(*words, "--reference", "a b").output


@pytest.mark.parametrize(
    ("name", "against"), [("levels", HIGHER), ("preset", LOWER), ("plain", None)]
)
def test_only_a_stated_direction_that_disagrees_is_a_caution(read, appendix, name, against):
    for criterion in (HIGHER, LOWER):
        ranking = nm.rank(read(name), criterion, robustness=False)
        assert str(ranking).count("small.values") == (criterion is against)
    if against:
        assert "small.values" in appendix(nm.rank(read(name), against)).split("# Methods")[0]


def test_a_common_effect_fit_is_refitted_and_described_as_one(fits, read, arms, appendix):
    ranking = nm.rank(read("common"), HIGHER, regress=["age"])
    omitted = ranking.fragility.leave_one_out.set_index("study")
    for study in arms["study"].unique()[:3]:
        shares = nm.rank(read(study), HIGHER).abilities.set_index("treatment")["share"]
        share = shares[ranking.hierarchy.leaders[0]]
        assert omitted.loc[study, "leader_share"] == pytest.approx(share, abs=1e-6)
    assert ranking.heterogeneity.tau > 0 == ranking.regression.tau_after
    (slope,) = ranking.regression.slopes.itertuples()
    assert slope.upper - slope.estimate == pytest.approx(1.6448536269514722 * slope.se)

    printed, text = str(ranking), appendix(ranking)
    assert "Common-effect estimates against Zed" in printed
    assert not any(words in printed for words in ("95%", "τ goes", "prediction"))
    assert "within the common-effect network model" in text
    assert not any(words in text for words in ("(95% CI)", "τ goes", "afresh", "rediction"))


def test_the_levels_are_named_wherever_they_are_shown(read, appendix):
    network = read("levels", better="lower")
    assert "(99% CI)" in str(network)
    assert "80% prediction" in str(network)
    assert "Pale bars are 80% prediction intervals" in appendix(network)
    assert "from the t distribution, on the degrees" in appendix(read("t"))


def test_the_figures_follow_the_fit(read):
    drawn = " ".join(text.get_text() for text in plot_forest(read("levels")).findobj(Text))
    assert "80% prediction" in drawn
    with pytest.raises(nm.InputError, match="only netmetabin"):
        plot_funnel(read("MH"))


@pytest.mark.parametrize(
    ("name", "words"),
    [("MH", "Mantel-Haenszel"), ("NCH", "non-central hypergeometric"), ("LRP", "overdispersion")],
)
def test_netmetabin_gets_only_the_checks_that_need_no_refit(read, rare, appendix, name, words):
    network = read(name, better="higher")
    ranking = nm.rank(network, HIGHER)
    assert ranking.mcid_path
    assert ranking.uncertainty
    absent = ranking.consistency, ranking.small_studies, ranking.fragility.leave_one_out
    assert absent == (None, None, None)
    assert "leav" not in str(ranking)
    for text in (appendix(network), appendix(ranking)):
        assert words in text.split("# Methods")[1].split("##")[1]
        wrong = ("least squares", "DerSimonian", "no loop", "survives", "well supported")
        assert not any(phrase in text for phrase in wrong)

    # netmetabin's own TE has the wrong sign for a pair that it has turned round.
    ours = nm.read_trials(rare, "OR").contrasts
    ours = ours[ours["study"].isin(ranking.trials.studies)].reset_index(drop=True)
    pd.testing.assert_frame_equal(ranking.trials.contrasts, ours)


def test_study_results_beside_netmetabin_can_be_left_out_with_no_refit(read, appendix):
    ranking = nm.rank(read("stroke MH"), LOWER, evidence="study")
    assert list(ranking.fragility.leave_one_out["study"]) == list(ranking.trials.studies)
    assert "analyses that leave out one study" in appendix(ranking)


def test_what_needs_a_refit_of_netmetabin_is_refused(fits, read):
    with pytest.raises(nm.InputError, match="A regression needs the network refitted"):
        read("MH", regress=["age"])
    with pytest.raises(nm.InputError, match="subgroups needs the network refitted"):
        nm.partition(nm.rank(read("MH"), HIGHER), "age")
    for option in ("--by", "--regress"):
        done = run("rank", fits / "MH.rds", "--better", "lower", "--mcid", 1.2, option, "age")
        assert (done.exit_code, "Mantel-Haenszel" in done.output) == (2, True)


def test_the_command_pools_nothing_afresh_and_repeats_itself(fits, read, tmp_path, monkeypatch):
    monkeypatch.chdir(fits)
    run("rank", "incr.rds", "--better", "lower", "--mcid", 1.2, "--by", "age", "-o", tmp_path / "1")
    first = nm.load(tmp_path / "1")
    assert "S00004" in first.trials.studies
    np.testing.assert_allclose(fit_native(first.trials).arrays(), first.fit.arrays(), atol=1e-10)
    assert first.trials.source.sha256 == hashlib.sha256(Path("incr.rds").read_bytes()).hexdigest()
    run(*shlex.split(command_for(first))[1:], "-o", tmp_path / "2")
    assert nm.load(tmp_path / "2").identity == first.identity


def test_a_tau_that_ignores_multi_arm_covariance_is_flagged(read):
    assert "covariance within multi-arm studies" in str(read("reml"))
