"""What saving promises, whatever happens to the process or to the folder."""

import json
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nmaplug as nm
from nmaplug.report import write_appendix
from nmaplug.store.publish import publishing
from tests.networks import HIGHER, random_trials
from tests.review.examples import OUTCOMES, review_of


@pytest.fixture(scope="module")
def old():
    return nm.rank(random_trials(1), HIGHER, robustness=False)


@pytest.fixture(scope="module")
def new():
    return nm.fit_network(random_trials(2), engine="native", better="lower")


def files_in(folder):
    return {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


def with_document(folder, content=b"rendered"):
    with publishing(folder) as draft:
        (draft / "appendix.docx").write_bytes(b"rendered")
    (folder / "appendix.docx").write_bytes(content)
    return folder


@pytest.mark.skipif(os.name == "nt", reason="forks, and sends a POSIX signal")
@pytest.mark.parametrize("kind", ["analysis", "review"])
def test_killed_at_every_step_the_folder_opens_as_the_old_result_or_the_new(
    old, new, tmp_path, kind
):
    if kind == "review":
        new = review_of(tmp_path, OUTCOMES[: OUTCOMES.index("mcid")])
    with_document(nm.save(old, tmp_path / "old"), b"edited")
    clean = files_in(nm.save(new, tmp_path / "new")) | {"appendix.kept-1.docx"}
    script = Path(__file__).with_name("killing.py")
    subprocess.run([sys.executable, script, "old", "new", "work"], cwd=tmp_path, check=True)

    folders = sorted((tmp_path / "work").iterdir(), key=lambda folder: int(folder.name))
    opened = [str(nm.load(folder)) for folder in folders]
    assert len(folders) > 30
    assert (opened[0], opened[-1], set(opened)) == (str(old), str(new), {str(old), str(new)})
    for folder in folders[:: 1 if kind == "analysis" else 5]:
        with warnings.catch_warnings(action="ignore", category=nm.NmaplugWarning):
            nm.save(new, folder)
        assert files_in(folder) == clean
        assert (folder / "appendix.kept-1.docx").read_bytes() == b"edited"


@pytest.mark.parametrize(("method", "is_committed"), [("rename", False), ("replace", True)])
def test_ctrl_c_leaves_one_whole_result(old, new, tmp_path, monkeypatch, method, is_committed):
    def interrupted(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    expected = files_in(nm.save(new if is_committed else old, tmp_path / "expected"))
    folder = nm.save(old, tmp_path / "result")
    monkeypatch.setattr(Path, method, interrupted)
    with pytest.raises(KeyboardInterrupt):
        nm.save(new, folder)
    assert files_in(folder) == expected
    assert str(nm.load(folder)) == str(new if is_committed else old)


def test_runs_at_once_never_corrupt_the_folder(old, new, tmp_path):
    saved = [nm.save(result, tmp_path / name) for name, result in (("old", old), ("new", new))]
    folder = nm.save(old, tmp_path / "shared")
    code = "import sys, nmaplug as nm; r = nm.load(sys.argv[1])\n"
    code += "for _ in range(25): nm.save(r, sys.argv[2])"
    writers = [
        subprocess.Popen([sys.executable, "-W", "error", "-c", code, s, folder]) for s in saved
    ]
    seen = set()
    with ThreadPoolExecutor(2) as threads:
        for result in (old, new) * 5:
            threads.submit(nm.save, result, folder)
        while any(writer.poll() is None for writer in writers):
            seen.add(str(nm.load(folder)))
    assert [writer.returncode for writer in writers] == [0, 0]
    assert seen == {str(old), str(new)}
    assert files_in(folder) in map(files_in, saved)


def test_windows_line_ends_change_nothing(old, new, tmp_path):
    write_appendix([old], nm.save(old, tmp_path) / "appendix", [])
    for path in tmp_path.rglob("*"):
        if path.suffix in (".csv", ".json", ".qmd", ".svg", ".lua", ".css", ".typ"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert nm.load(tmp_path).metrics.equals(old.metrics)
    with warnings.catch_warnings(action="error"):
        nm.save(new, tmp_path)
    assert not [name for name in files_in(tmp_path) if "kept" in name or "appendix" in name]


@pytest.mark.parametrize(
    ("before", "after"),
    [('"mcid": 1.2', '"mcid": 1.5'), ('"better": "higher"', '"better": "lower"')],
)
def test_an_edited_manifest_is_refused(old, tmp_path, before, after):
    path = nm.save(old, tmp_path) / "manifest.json"
    text = path.read_text(encoding="utf-8")
    path.write_text(json.dumps(json.loads(text)))  # Its layout does not matter.
    assert nm.load(tmp_path).settings == old.settings
    path.write_text(text.replace(before, after), encoding="utf-8")
    with pytest.raises(nm.InputError, match=r"manifest\.json is missing or has changed"):
        nm.load(tmp_path)


def test_an_edited_document_does_not_stay_beside_another_result(old, new, tmp_path):
    with_document(nm.save(old, tmp_path), b"edited")
    nm.save(old, tmp_path)
    assert (tmp_path / "appendix.docx").read_bytes() == b"edited"
    with pytest.warns(nm.NmaplugWarning, match=r"appendix\.kept-1\.docx"):
        nm.save(new, tmp_path)
    assert not (tmp_path / "appendix.docx").exists()
    assert (tmp_path / "appendix.kept-1.docx").read_bytes() == b"edited"


def test_nor_does_one_that_was_rendered_by_hand(old, new, tmp_path):
    write_appendix([old], nm.save(old, tmp_path) / "appendix", [])
    (tmp_path / "appendix.pdf").write_bytes(b"from quarto render")
    with pytest.warns(nm.NmaplugWarning, match=r"appendix\.kept-1\.pdf"):
        nm.save(new, tmp_path)
    assert not (tmp_path / "appendix.pdf").exists()


def test_a_folder_that_lists_files_outside_it_harms_none(old, new, tmp_path):
    folder, outside = nm.save(old, tmp_path / "result"), tmp_path / "mine.csv"
    outside.write_text("mine")
    ledger = folder / ".nmaplug-files.json"
    ledger.write_text(json.dumps(json.loads(ledger.read_bytes()) | {"analyses/../../mine.csv": ""}))
    (folder / "analyses").mkdir()
    nm.save(new, folder)
    assert outside.read_text() == "mine"
