import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main


def demo(folder):
    return CliRunner().invoke(main, ["demo", "-o", str(folder)], catch_exceptions=False)


@pytest.mark.r
@pytest.mark.quarto
def test_the_demo_runs_a_real_review_through_netmeta(tmp_path):
    done, review = demo(tmp_path), nm.load(tmp_path / "review")
    assert list(review) == ["Response", "Remission", "Dropout for adverse effects"]
    response = review["Response"]
    assert (response.engine, len(response.trials.treatments)) == ("netmeta", 9)
    assert len(response.trials.studies) == 59
    for analysis in ("review", "accuracy"):
        assert str(tmp_path / analysis / "appendix.html") in done.stdout


def test_without_r_the_demo_runs_the_invented_review_and_keeps_an_edited_file(
    tmp_path, monkeypatch
):
    def missing(name):
        raise nm.DependencyError("There is no R.")

    monkeypatch.setattr(nm.datasets, "metadat", missing)
    monkeypatch.setattr("shutil.which", lambda name: None)
    edited = 'engine = "native"\n' + nm.datasets.EXAMPLE_REVIEW.read_text().replace("Pain", "Ache")
    (tmp_path / "example_review.toml").write_text(edited)
    assert "simulated" in demo(tmp_path).stdout
    assert list(nm.load(tmp_path / "review")) == ["Response", "Ache", "Dropout"]
