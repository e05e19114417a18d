"""Files of other programs give the numbers of a CSV file, or are named as what they are."""

import gzip
import io
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

from nmaplug import InputError, fit_network, read_accuracy, read_trials
from nmaplug.readers import workbook
from nmaplug.report.command import command_for
from tests.paths import SHARED, SHEETS
from tests.readers.tables import BINARY, assert_same, effect_in, refusal

HUNDRED = 'office:value-type="float" office:value="100"'
TABLE = pd.read_csv(io.StringIO(BINARY))


def archive(parts):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, part in parts.items():
            zipped.writestr(name, part)
    return content.getvalue()


def ods_cell(attributes, text=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def ods(*rows):
    """Each row is a list of values, or of the XML of cells."""

    def cell(value):
        if str(value).startswith("<"):
            return value
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        return ods_cell(f"office:value-type={kind}", value)

    lines = (
        row
        if isinstance(row, str)
        else f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in rows
    )
    sheet = f'<table:table table:name="Data">{"".join(lines)}</table:table>'
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{sheet}</office:document-content>",
        }
    )


def review(*outcomes):
    comparison = f"<COMPARISON><NAME>All</NAME>{''.join(outcomes)}</COMPARISON>"
    return f"<COCHRANE_REVIEW><ANALYSES_AND_DATA>{comparison}</ANALYSES_AND_DATA></COCHRANE_REVIEW>"


def outcome(kind, name, data, attributes="", first="A"):
    labels = f"<GROUP_LABEL_1>{first}</GROUP_LABEL_1><GROUP_LABEL_2>B</GROUP_LABEL_2>"
    rows = f'<NAME>Adults</NAME><{kind}_DATA STUDY_ID="STD-S" {data}/>'
    rows = f"<{kind}_SUBGROUP>{rows}</{kind}_SUBGROUP>"
    return f"<{kind}_OUTCOME {attributes}><NAME>{name}</NAME>{labels}{rows}</{kind}_OUTCOME>"


def test_stata_with_labels_and_its_short_numbers(tmp_path):
    table = TABLE.assign(treatment=TABLE["treatment"].astype("category"), age=np.float32(0.8))
    for version in (114, 118):
        table.to_stata(tmp_path / "data.dta", write_index=False, version=version)
        found = read_trials(tmp_path / "data.dta", "OR")
        assert_same(found, read_trials(TABLE.assign(age=0.8), "OR"))


def test_opendocument(file):
    rows = [list(TABLE), *TABLE.to_numpy().tolist()]
    assert_same(read_trials(file(ods(*rows)), "OR"), read_trials(TABLE, "OR"))
    rows[1][3] = ods_cell(f'table:number-rows-spanned="2" {HUNDRED}')
    rows[2][3] = "<table:covered-table-cell/>"
    assert_same(read_trials(file(ods(*rows)), "OR"), read_trials(TABLE, "OR"))
    rows[3][2] = ods_cell('office:value-type="string" office:string-value=""', "#REF!")
    assert '"#REF!" is not a number' in str(refusal(file(ods(*rows)), "OR"))


@pytest.mark.r
def test_data_frames_from_r(tmp_path):
    (tmp_path / "data.csv").write_text(BINARY)
    script = """
        trials <- read.csv("data.csv", stringsAsFactors = TRUE); more <- trials[1:2, ]; one <- 1
        saveRDS(trials, "one.rds"); save(trials, one, file = "one.rda")
        save(trials, more, file = "two.RData", compress = "xz"); saveRDS(one, "number.rds")
    """
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    for name, sheet in (("one.rds", None), ("one.rda", None), ("two.RData", "trials")):
        assert_same(read_trials(tmp_path / name, "OR", sheet=sheet), read_trials(TABLE, "OR"))
    network = fit_network(read_trials(tmp_path / "one.rds", "OR"), engine="native", interval="t")
    assert "--interval t" in command_for(network)
    assert "trials or more" in str(refusal(tmp_path / "two.RData", "OR"))
    assert "Expected a data frame" in str(refusal(tmp_path / "number.rds", "OR"))


@pytest.mark.parametrize(
    ("name", "measure", "expected"),
    [
        ("Cure", "RR", (np.log(2), (1 / 20 + 1 / 10 - 2 / 50) ** 0.5)),
        ("No cure", "RR", (np.log(30 / 40), (1 / 30 + 1 / 40 - 2 / 50) ** 0.5)),
        ("Pain", "MD", (-2, 1)),
        ("Relapse", "HR", (-0.5, 0.2)),
        ("Death", "HR", (-0.25, 0.25)),
        ("Sleep", "SMD", (0.4, 0.1)),
    ],
)
def test_every_kind_of_analysis_in_revman(name, measure, expected, file):
    counts = 'EVENTS_1="20" TOTAL_1="50" EVENTS_2="10" TOTAL_2="50" O_E="0.0" VAR="0.1" SE="0.3"'
    text = review(
        outcome("DICH", "Cure", counts),
        outcome("DICH", "No cure", counts, 'SWAP_EVENTS="YES"'),
        outcome(
            "CONT", "Pain", 'MEAN_1="0.0" SD_1="2" TOTAL_1="8" MEAN_2="2" SD_2="2" TOTAL_2="8"'
        ),
        outcome(
            "IV",
            "Relapse",
            'ESTIMATE="-0.5" SE="0.2" EFFECT_SIZE="0.607" TOTAL_1="0"',
            'EFFECT_MEASURE="Hazard Ratio"',
        ),
        outcome(
            "IPD",
            "Death",
            'O_E="-4" VAR="16" EVENTS_1="0" TOTAL_1="9"',
            'EFFECT_MEASURE="Hazard Ratio"',
        ),
        outcome(
            "IV",
            "Sleep",
            'ESTIMATE="0.4" SE="0.1" EFFECT_SIZE="0.4"',
            'EFFECT_MEASURE="Std. Mean Difference"',
        ),
    )
    trials = read_trials(file(text), measure, where=[f"outcome = {name}"])
    assert effect_in(trials, "S", "A", "B") == pytest.approx(expected)


def test_revmans_default_labels_are_no_names(file):
    counts = 'EVENTS_1="20" TOTAL_1="50" EVENTS_2="10" TOTAL_2="50"'
    path = file(review(outcome("DICH", "Cure", counts, first="Experimental")))
    assert "arms have no names" in str(refusal(path, "OR"))


def test_revmans_csv_holds_totals_among_its_studies(file):
    path = file(
        "Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,Effect Measure,Events 1,"
        "Total 1,Events 2,Total 2,Effect Estimate,SE,CI Start,CI End,Group Label 1,Group Label 2\n"
        "1,0,0,All,,,,,,,,,,,,\n1,1,0,Cure,DIC,RR,20,50,10,50,2,,1,4,A,B\n"
        "1,1,1,Adults,,,20,50,10,50,2,,1,4,,\n1,1,1,S,,,20,50,10,50,2,0.33,1,4,,\n"
        "1,2,0,Death,IV,Hazard "
        "Ratio,0,0,0,0,0.5,,0.3,0.7,A,B\n1,2,0,T,,,0,0,0,0,0.5,0.2,0.34,0.74,,"
    )
    cure = read_trials(path, "RD", where=["outcome = Cure"])
    assert (cure.studies, cure.contrasts["effect"][0]) == (("S",), pytest.approx(0.2))
    death = read_trials(path, "HR", where=["outcome = Death"])
    assert effect_in(death, "T", "A", "B") == pytest.approx((np.log(0.5), 0.2))


def test_diagnostic_reviews_in_revman(file):
    test = '<TEST><NAME>Scan</NAME><TEST_DATA STUDY_ID="STD-S" TP="9" FP="2" FN="1" TN="8"/></TEST>'
    text = review().replace("<COMPARISON>", f"<TESTS>{test}</TESTS><COMPARISON>")
    assert read_accuracy(file(text)).counts.fillna(0).iloc[0].tolist() == [
        "S",
        "Scan",
        0,
        9,
        2,
        1,
        8,
    ]


@pytest.mark.shared
def test_real_exports_give_revmans_own_effects():
    where = ["outcome = Aspirin for Preventing Death after Myocardial Infarction"]
    old = read_trials(SHARED / "files" / "revman5_fleiss.rm5", "OR", where=where)
    package = SHARED / "files" / "revman_web_fleiss_data.zip"
    assert_same(read_trials(package, "OR", where=where, arms=["Aspirin", "Control"]), old)
    expected = (np.log(0.8949693601254097), 0.03880976559851533)
    assert effect_in(old, "ISIS-2", "Aspirin", "Control") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"%PDF-1.7", "is a PDF"),
        (b"$FL2@(#) IBM", "an SPSS file"),
        (b'[{"study": "A"}]', "JSON"),
        (b"<html><table>", "a web page"),
        (archive({"word/document.xml": ""}), "a Word document"),
        (archive({"data.csv": BINARY}), "a zip archive"),
        (gzip.compress(BINARY.encode(), mtime=0), "unpack it"),
        (b"<stata_dta><header>", "Stata file cannot be read"),
        (b'<!DOCTYPE a [<!ENTITY a "b">]>' + review().encode(), "document type"),
        (review().encode()[:-9], "RevMan file cannot be read"),
        (
            ods(
                '<table:table-row table:number-rows-repeated="1000000">'
                + ods_cell(f'table:number-columns-repeated="999" {HUNDRED}')
                + "</table:table-row>"
            ),
            "10,000,000 cells",
        ),
        (
            ods([ods_cell('office:value-type="string"', '<text:s text:c="900000000"/>')]),
            "300 MB when unpacked",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_and_unsound_files_are_named(content, words, file):
    assert words in str(refusal(file(content), "OR"))


def test_an_abort_while_a_workbook_is_opened_becomes_a_message(monkeypatch, file):
    monkeypatch.setattr(workbook, "OPENER", file("import os; os.abort()", "abort.py"))
    assert "may be damaged" in str(refusal(SHEETS / "merged_n.xlsx", "OR"))


@pytest.mark.parametrize("kind", ["ods", "dta", "rm5"])
def test_damaged_files_end_in_a_result_or_our_error(kind, file):
    TABLE.to_stata(stata := io.BytesIO(), write_index=False)
    whole = {
        "ods": ods(list(TABLE), *TABLE.to_numpy().tolist()),
        "dta": stata.getvalue(),
        "rm5": (SHEETS / "revman.rm5").read_bytes(),
    }[kind]
    rng, refused = np.random.default_rng(1), 0
    for _ in range(40):
        content = bytearray(whole)
        for place in rng.integers(len(content), size=3):
            content[place] = rng.integers(256)
        try:
            assert np.isfinite(read_trials(file(bytes(content)), "OR").contrasts["se"]).all()
        except InputError:
            refused += 1
    assert refused > 0
