import re

import pytest

import nmaplug as nm
from nmaplug.report import write_appendix, writing
from nmaplug.report.text import as_shown
from tests.report import examples

FORMATS = ("html", "docx", "pdf")


@pytest.fixture(scope="session")
def ordinary_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / "Review (final) [2]"
    nm.save(examples.ordinary(), folder)
    write_appendix([nm.load(folder)], folder / "appendix", FORMATS)
    return folder


@pytest.fixture(scope="session")
def awkward_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    write_appendix(
        [examples.awkward(), examples.case(7)],
        folder / "appendix",
        FORMATS,
        title=" ".join(examples.AWKWARD),
        authors=['O\'Neil "Jr"', "{{< env HOME >}}"],
        outcomes=["<b>Pain</b> @ 1 | #2", "1. `Sleep`"],
    )
    return folder


@pytest.fixture
def text_of(tmp_path, monkeypatch):
    """The source of an appendix, once it is known to have no loose end."""
    monkeypatch.setattr(writing, "drawn", lambda *_: {})

    def write(*results):
        write_appendix(results, tmp_path / "appendix", [])
        source = (tmp_path / "appendix.qmd").read_text(encoding="utf-8")
        labels = re.findall(r"\{#((?:fig|tbl|sec)-[\w-]+)", source)
        assert len(labels) == len(set(labels))
        assert set(re.findall(r"@((?:fig|tbl|sec|sheet)-[\w-]*\w)", source)) <= set(labels)
        assert not re.search(
            r"\b(nan|inf|NaN|True(?! positives)|False(?! alarms))\b|<NA>|np\.|&\w+;|&#", source
        )
        for result in results:
            saved = nm.save(result, tmp_path / "saved")
            for name in re.findall(r"[\w/-]*tables/\w+\.csv", as_shown(source)):
                assert (saved / name).is_file()
        return " ".join(as_shown(source).split())

    return write
