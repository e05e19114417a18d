"""Result folders of each released format, as they were saved. Never regenerate them."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.datasets import example_path
from nmaplug.report import write_appendix
from tests.networks import HIGHER, tables_of
from tests.paths import DATA

SAVED = DATA / "format-1"


@pytest.mark.parametrize(("kind", "finding"), [("ranking", "Axolin"), ("accuracy", "MMSE")])
def test_a_saved_folder_opens_whole_and_makes_an_appendix(kind, finding, tmp_path):
    result = nm.load(SAVED / kind)
    stored = [pd.read_csv(path).shape for path in (SAVED / kind / "tables").iterdir()]
    assert sorted(table.shape for table in tables_of(result).values()) == sorted(stored)
    assert finding in str(result)
    write_appendix([result], tmp_path / "appendix", formats=[])
    assert finding in (tmp_path / "appendix.qmd").read_text(encoding="utf-8")


def test_saved_values_keep_their_meaning():
    ranking, fit = nm.load(SAVED / "ranking"), nm.load(SAVED / "accuracy")
    assert ranking.abilities.loc[0, ["treatment", "share"]].tolist() == [
        "Axolin",
        pytest.approx(0.909, abs=5e-4),
    ]
    assert ranking.mcid_path.leader_holds == pytest.approx((1, 1.798), abs=5e-4)
    assert (ranking.settings.mcid, ranking.tree.covariates) == (1.2, ("age", "rob"))
    assert fit.draws.mean(axis=(0, 1))[:8] == pytest.approx(list(fit.accuracy["mean"]))


def test_the_migration_gives_the_settings_that_repeat_the_analysis():
    saved = nm.load(SAVED / "ranking")
    trials = nm.read_trials(example_path("simulated_trials"), "OR")
    options = {key: saved.options[key] for key in saved.options.keys() - vars(HIGHER).keys()}
    again = nm.rank(trials, HIGHER, **options)
    again = replace(again, tree=nm.partition(again, **saved.tree.settings.values()))
    again = replace(again, small_studies=None, contributions=None, absolute=None, certainty=None)
    assert tables_of(again).keys() == tables_of(saved).keys()
    for name, table in tables_of(saved).items():
        fresh = tables_of(again)[name]
        if name in ("other_hierarchy.abilities", "uncertainty.intervals"):  # their limits are new
            fresh, table = (t.filter(regex="^(?!.*(lower|upper))") for t in (fresh, table))
        pd.testing.assert_frame_equal(fresh, table, rtol=1e-9, obj=name)
    assert str(again).replace(nm.__version__, "0.1.0") == str(saved)
    settings = nm.load(SAVED / "accuracy").settings
    assert (settings.signs, settings.draws) == ({"MMSE": "<", "MoCA": "<"}, 500)
    assert (settings.priors, settings.prevalences) == (nm.Priors(0, 3, 2), (0.05, 0.2, 0.5))
    fit = nm.load(SAVED / "accuracy")
    repeated = nm.fit_dta(fit.data, **settings.replace(companions=False).values())
    assert list(repeated.diagnostics["parameter"]) == list(fit.diagnostics["parameter"])
    assert list(repeated.accuracy["mean"]) == pytest.approx(list(fit.accuracy["mean"]), abs=0.01)


@pytest.mark.parametrize("kind", ["ranking", "accuracy"])
def test_saving_again_keeps_every_file(kind, tmp_path):
    nm.save(nm.load(SAVED / kind), tmp_path)
    for path in (SAVED / kind).glob("*/*"):
        assert (tmp_path / path.parent.name / path.name).read_bytes() == path.read_bytes()
    assert str(nm.load(tmp_path)) == str(nm.load(SAVED / kind))


# The marks that the release of format 1 put in its appendices of these folders.
@pytest.mark.parametrize(
    ("kinds", "mark"),
    [
        (["ranking"], "916d4404aa5f0e5a"),
        (["accuracy"], "e9994d3175cdc10a"),
        (["ranking", "accuracy"], "ed4a49ada94e6f1d"),
    ],
)
@pytest.mark.parametrize("saved_again", [False, True])
def test_an_appendix_edited_under_format_1_is_still_the_one_rendered(
    kinds, mark, saved_again, tmp_path, monkeypatch
):
    folders = [shutil.copytree(SAVED / kind, tmp_path / kind) for kind in kinds]
    source = folders[0] / "appendix.qmd"
    source.write_text(edited := f'---\nnmaplug-results: "{mark}"\n---\n\nOur own words.\n')
    for folder in folders if saved_again else ():
        nm.save(nm.load(folder), folder)
    monkeypatch.setattr("nmaplug.report.quarto.render", lambda source, *_: [source])
    with pytest.warns(nm.NmaplugWarning, match="your version is rendered"):
        rendered = nm.write_report([nm.load(f) for f in folders], folders[0] / "appendix.html")
    assert (rendered, source.read_text()) == ([source], edited)


def test_format_1_survives_windows_line_ends_but_not_an_edit(tmp_path):
    folder = shutil.copytree(SAVED / "ranking", tmp_path / "ranking")
    for path in [*folder.glob("tables/*"), manifest := folder / "manifest.json"]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert nm.load(folder).identity == nm.load(SAVED / "ranking").identity
    manifest.write_bytes(manifest.read_bytes().replace(b'"mcid": 1.2', b'"mcid": 1.5'))
    with pytest.raises(nm.InputError, match="has changed"):
        nm.load(folder)


def test_a_threshold_curve_of_format_2_opens_whole_and_makes_an_appendix(tmp_path):
    fit = nm.load(folder := DATA / "format-2" / "curve")
    stored = [pd.read_csv(path).shape for path in (folder / "tables").iterdir()]
    assert sorted(table.shape for table in tables_of(fit).values()) == sorted(stored)
    assert "Youden's index of Marker is highest at 28." in str(fit)
    write_appendix([fit], tmp_path / "appendix", formats=[])
    assert "#fig-accuracy-curves" in (tmp_path / "appendix.qmd").read_text("utf-8")


def test_a_review_of_format_2_opens_whole_and_makes_an_appendix(tmp_path):
    review = nm.load(folder := DATA / "format-2" / "review")
    response, harms = review["Response"], review["Harms"]
    assert (harms.fit.method, response.regression.studies) == ("penalised", 12)
    assert harms.fit.arrays().effect[0] == pytest.approx(-0.42081, abs=5e-6)
    assert list(review.analyses["obstacle"].notna()) == [False, True, False, True]
    nm.save(review, tmp_path / "again")
    for path in folder.rglob("*.csv"):
        assert (tmp_path / "again" / path.relative_to(folder)).read_bytes() == path.read_bytes()
    write_appendix([review], tmp_path / "appendix", formats=[])
    assert "Meta-regression" in (tmp_path / "appendix.qmd").read_text(encoding="utf-8")


def test_certainty_and_weights_of_format_2_open_whole(tmp_path):
    review = nm.load(folder := DATA / "format-2" / "certainty")
    assert review.overall["treatment"][0] == "Axolin"
    assert "changed" in set(review["Response"].certainty.reasons["status"])
    nm.save(review, tmp_path / "again")
    for path in folder.rglob("tables/*.csv"):
        assert (tmp_path / "again" / path.relative_to(folder)).read_bytes() == path.read_bytes()
