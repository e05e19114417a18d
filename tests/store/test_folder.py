import csv
import io
import json
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nmaplug as nm
from nmaplug.datasets import example_path
from nmaplug.store.layout import KINDS
from nmaplug.store.manifest import sealed
from nmaplug.store.tables import read_table, write_table
from tests.networks import HIGHER, LOWER, random_trials, tables_of, trials_with

FIXED_COLUMNS = {
    "preferences": "study treatment1 treatment2 effect se lower upper outcome",
    "abilities": "treatment rank log_ability se lower upper share",
    "network": "model treatment1 treatment2 effect se",
    "metrics": "treatment pscore_random pscore_common pscore_mcid preta p_best",
    "mcid_path": "mcid_from mcid_to treatment rank share",
    "instability": "node covariate statistic p_value p_adjusted",
    "tree": "node parent studies split_covariate split_value",
}


@pytest.fixture(scope="module")
def ranking():
    ranking = nm.rank(random_trials(1, multiarm=0.3), HIGHER, evidence="study")
    return replace(ranking, tree=nm.partition(ranking, ["age", "rob"]))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_loads_unchanged(result, folder):
    loaded = nm.load(nm.save(result, folder))
    assert (str(loaded), loaded.settings, loaded.notes) == (
        str(result),
        result.settings,
        result.notes,
    )
    assert tables_of(loaded).keys() == tables_of(result).keys()
    for name, table in tables_of(result).items():
        pd.testing.assert_frame_equal(tables_of(loaded)[name], table, check_exact=True, obj=name)
    return loaded


def test_a_ranking_loads_unchanged_with_the_fixed_tables(ranking, tmp_path):
    loaded = assert_loads_unchanged(ranking, tmp_path)
    assert loaded.mcid_path.leader_holds == ranking.mcid_path.leader_holds
    for name, columns in FIXED_COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_csv(tmp_path / "tables" / f"{name}.csv"))
    manifest = json.loads((tmp_path / "manifest.json").read_bytes())
    assert manifest["input"]["sha256"] == ranking.trials.source.sha256


def test_no_hierarchy_loads_unchanged(tmp_path):
    loaded = assert_loads_unchanged(nm.rank(trials_with("NA=None", "None=+1"), HIGHER), tmp_path)
    assert loaded.mcid_path.leader_holds == (1, np.inf)


def test_a_diagnostic_fit_loads_unchanged(tmp_path):
    fit = nm.fit_dta(
        nm.read_accuracy(example_path("mmse_moca")), positive="below", companions=False
    )
    np.testing.assert_array_equal(assert_loads_unchanged(fit, tmp_path).draws, fit.draws)


LABELS = st.text("=+-@'\" ,;\t\n1.eNA試", min_size=1, max_size=6)


@given(st.lists(LABELS, min_size=1, max_size=6), LABELS)
def test_labels_are_never_formulas_and_load_back(labels, heading):
    table = pd.DataFrame(
        {heading: labels, "ordered": pd.Categorical(labels, ordered=True), "x": -0.1}
    )
    content, columns = write_table(table)
    pd.testing.assert_frame_equal(read_table(content, columns), table)
    with io.StringIO(content.decode(), newline="") as file:
        for cell in (cell for row in csv.reader(file) for cell in row):
            if cell.lstrip().startswith(tuple("=+-@")):
                assert not np.isnan(float(cell))


def test_a_new_result_replaces_the_old_and_keeps_the_users_files(ranking, tmp_path):
    nm.save(ranking, tmp_path)
    (tmp_path / "tables" / "mine.csv").write_text("mine")
    (tmp_path / "tables" / "metrics.csv").write_text("edited")
    with pytest.warns(nm.NmaplugWarning, match=r"metrics\.kept-1\.csv"):
        nm.save(nm.rank(ranking.trials, LOWER), tmp_path)
    assert nm.load(tmp_path).settings.better == "lower"
    assert not (tmp_path / "tables" / "tree.csv").exists()
    assert (tmp_path / "tables" / "mine.csv").read_text() == "mine"
    assert (tmp_path / "tables" / "metrics.kept-1.csv").read_text() == "edited"


def test_a_changed_table_or_a_newer_format_is_refused(ranking, tmp_path):
    nm.save(ranking, tmp_path)
    (tmp_path / "tables" / "abilities.csv").write_text("treatment\n")
    with pytest.raises(nm.InputError, match=r"abilities\.csv is missing or has changed"):
        nm.load(tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format_version": 99}))
    with pytest.raises(nm.InputError, match="Upgrade"):
        nm.load(tmp_path)


def test_another_programs_manifest_is_left_alone(ranking, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(nm.InputError, match="not nmaplug's"):
        nm.save(ranking, tmp_path)
    assert list(contents(tmp_path).values()) == [b"{}"]


def test_a_network_and_a_tree_join_the_ranking_of_their_data(ranking, tmp_path):
    bare = replace(ranking, tree=None)
    network = nm.fit_network(bare.trials, engine="native", estimator="REML")
    with pytest.warns(nm.NmaplugWarning, match="made afresh"):
        joined = nm.load(nm.save([ranking.tree, bare, network], tmp_path))
    direct = nm.rank(network, HIGHER, evidence="study")
    assert not direct.metrics.equals(bare.metrics)
    pd.testing.assert_frame_equal(joined.metrics, direct.metrics)
    pd.testing.assert_frame_equal(joined.consistency.splits, direct.consistency.splits)
    assert joined.tree.covariates == ("age", "rob")
    with pytest.raises(nm.InputError, match="same data, measure and settings"):
        nm.save([nm.rank(bare.trials, LOWER), ranking.tree], tmp_path)


def test_a_tree_cannot_attach_to_a_ranking_of_another_measure(ranking, tmp_path):
    other = nm.rank(random_trials(1, measure="RR", multiarm=0.3), HIGHER, evidence="study")
    loaded = nm.load(nm.save(ranking, tmp_path / "odds")).tree
    for tree in (ranking.tree, loaded):
        with pytest.raises(nm.InputError, match="same data, measure and settings"):
            nm.save([other, tree], tmp_path / "risks")
        with pytest.raises(nm.InputError, match="another measure"):
            replace(other, tree=tree)
    assert replace(ranking, tree=loaded).tree is loaded


@pytest.mark.parametrize("part", ["fit", "consistency", "scores", "hierarchy", "fragility"])
def test_no_part_joins_a_result_of_other_data(ranking, part):
    other = nm.rank(random_trials(2, multiarm=0.3), HIGHER, evidence="study")
    with pytest.raises(nm.InputError, match="comes from other data"):
        replace(ranking, **{part: getattr(other, part)})


@pytest.mark.parametrize("better", [None, "lower"])
def test_a_network_is_saved_with_no_mcid(tmp_path, better):
    network = nm.fit_network(random_trials(1), engine="native", better=better)
    assert type(assert_loads_unchanged(network, tmp_path)) is nm.Network
    assert (tmp_path / "tables" / "metrics.csv").exists() == bool(better)
    assert not (tmp_path / "tables" / "abilities.csv").exists()


def test_every_field_of_every_part_is_stored():
    for kind in KINDS.values():
        whole = {field.name for field in fields(kind.result)} - {"settings", "versions", "identity"}
        assert whole == set(kind.parts)
        for layout in kind.parts.values():
            names = {field.name for field in fields(layout.part)} - {"basis"}
            assert names == {*layout.files, *layout.attributes}


def test_a_part_from_a_later_release_needs_no_new_format(ranking, tmp_path):
    path = nm.save(ranking, tmp_path) / "manifest.json"
    manifest = json.loads(path.read_bytes())
    manifest["result"]["costs"] = {"version": 1}
    path.write_bytes(sealed(manifest))
    with pytest.warns(nm.NmaplugWarning, match="leaves out its costs"):
        assert str(nm.load(tmp_path)) == str(ranking)
    manifest["result"]["tree"]["version"] = 2
    path.write_bytes(sealed(manifest))
    with pytest.warns(nm.NmaplugWarning), pytest.raises(nm.InputError, match="Upgrade"):
        nm.load(tmp_path)
