"""Result folders of format version 1, as they were saved. Never regenerate them."""

import pandas as pd
import pytest

import nmaplug as nm
from nmaplug.report import write_appendix
from tests.networks import tables_of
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
