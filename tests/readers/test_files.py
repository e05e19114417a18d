"""Files as people save them give the clean file's result, or a message that names the cause."""

import io

import pandas as pd
import pytest

from nmaplug import read_trials
from tests.readers.tables import BINARY, assert_same, notes, refusal, sheet_xml, write_workbook

CLEAN = read_trials(pd.read_csv(io.StringIO(BINARY)), "OR")
ROWS = [[int(c) if c.isdigit() else c for c in line.split(",")] for line in BINARY.splitlines()]
SEMICOLONS = BINARY.replace(",", ";")
VARIANTS = {
    "tabs": BINARY.replace(",", "\t"),
    "spaces": BINARY.replace(",", "  "),
    "bars": BINARY.replace(",", "|"),
    "stray spaces": BINARY.replace(",", " ,\xa0"),
    "old line ends": BINARY.replace("\n", "\r"),
    "empty rows": BINARY.replace("\n", "\r\n,,,\r\n\r\n"),
    "trailing separators": BINARY.replace("\n", ",,\n"),
    "title": 'sep=;\nResponse, by study, "final"\n\n' + SEMICOLONS,
    "header case": BINARY.replace("study,treatment,events,n", "STUDY, Treatment ,Events,N"),
    "merged study cells": BINARY.replace("\nAlder,Ax", "\n,Ax").replace("\nCedar,Be", "\n,Be"),
    "heading rows": BINARY.replace("Alder,", ",").replace(",n\n", ",n\nAlder\n"),
    "units": BINARY.replace(",n\n", ",n\n,,people,people\n"),
    "letter case": BINARY.replace("Cedar,Axolin", "CEDAR,AXOLIN."),
    "footnote": BINARY + "\nSource: the trial reports\n",
    "totals": BINARY + "Total,,626,4181\n",
    "thousands commas": BINARY.replace("1900", '"1,900"').replace("1920", '"1,920"'),
    "thousands points": SEMICOLONS.replace("1900", "1.900").replace("1920", "1.920"),
    "thousands spaces": BINARY.replace("1900", "1\u202f900").replace("1920", "1'920"),
    "exponents": BINARY.replace("1900", "1.9E+03").replace(",20,", ",２０.0,"),
    "byte-order mark": ('"study"' + BINARY[5:]).encode("utf-8-sig"),
    "UTF-16": BINARY.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_result(variant, file):
    assert_same(read_trials(file(VARIANTS[variant]), "OR"), CLEAN)


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("Ødegård", "cp1252"), ("Mü", "cp1252"), ("é", "utf-8"), ("℃ № 风 ✅ ÃÃÃ", "utf-8")],
)
def test_common_encodings_need_no_option(label, encoding, file):
    trials = read_trials(file(BINARY.replace("Alder", label).encode(encoding)), "OR")
    assert label in trials.studies
    assert ("Windows-1252" in notes(trials)) == (encoding == "cp1252")


def test_another_encoding_can_be_named(file):
    path = file(BINARY.replace("Alder", "Иванов").encode("cp1251"))
    assert "Иванов" in read_trials(path, "OR", encoding="cp1251").studies
    assert 'cannot be read as "utf-8"' in str(refusal(path, "OR", encoding="utf-8"))
    assert 'cannot be read as "runes"' in str(refusal(path, "OR", encoding="runes"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows of data"),
        ("study,treatment,events,n\n", "no rows of data"),
        (BINARY.replace("Birch,P", '"Birch,P'), "line 4: A quotation mark is left open"),
        (BINARY.replace("1900", "1,900"), "line 4: More cells than the header has names"),
        (BINARY.replace("35", "about 35"), 'line 3, column "events": "about 35" is not a number'),
        (BINARY.replace("35", "inf"), '"inf" is not a number'),
        (BINARY.replace("35", "1e99"), "too large"),
        (BINARY + BINARY, '"events" is not a number'),
        (bytes(range(256)) + bytes(100), "neither an Excel workbook nor text"),
        (b"PK\x03\x04 and then nothing", "cannot be opened"),
        ("t[,1] t[,2] r[,1] r[,2] n[,1] n[,2]\n1 2 3 40 40", "line 2: 5 values under 6 names"),
    ],
)
def test_faulty_files_name_the_cause(content, cause, file):
    assert cause in str(refusal(file(content), "OR"))


def test_what_is_no_file_is_refused(tmp_path):
    assert "cannot be opened" in str(refusal(tmp_path / "absent.csv", "OR"))
    assert "cannot be opened" in str(refusal(tmp_path, "OR"))
    assert "not list" in str(refusal([], "OR"))


def test_lines_are_those_of_the_file(file):
    text = "Title\n\n" + BINARY.replace("Alder", '"Al\nder"').replace(",31,", ",91,")
    assert [problem.line for problem in refusal(file(text), "OR").problems] == [11]


def test_a_number_with_two_readings_needs_the_decimal_mark(file):
    path = file("study;t;mean;sd;n\nS;A;1,250;300;20\nS;B;1,500;300;20\n")
    assert '"1,250" can be read in two ways' in str(refusal(path, "MD"))
    assert read_trials(path, "MD", decimal="point").contrasts["effect"][0] == -250
    assert read_trials(path, "MD", decimal="comma").contrasts["effect"][0] == -0.25
    settled = file(path.read_text().replace("300", "0,3"))
    assert read_trials(settled, "MD").contrasts["effect"][0] == -0.25


def test_counts_with_three_zero_decimals_are_not_thousands(file):
    text = "study,t,r,n\nS,A,20.000,100.000\nS,B,30.000,100.000\n"
    assert list(read_trials(file(text), "OR").arms["n"]) == [100, 100]
    assert "two ways" in str(refusal(file(text.replace(",", ";")), "OR"))


def test_a_workbook_is_read_from_the_sheet_that_holds_data(tmp_path):
    rows = [["Response"], [], *ROWS[:2], [None, *ROWS[2][1:]], *ROWS[3:]]
    sheets = {"About": sheet_xml([["Notes on each study"]]), "Data": sheet_xml(rows, 2)}
    trials = read_trials(write_workbook(tmp_path / "book.xlsx", sheets), "OR")
    assert_same(trials, CLEAN)
    assert 'Sheet "Data"' in notes(trials)


def test_a_choice_of_sheets_is_the_users(tmp_path, file):
    faulty = sheet_xml([*ROWS, ["Cedar", "Placebo", 90, 80]], 3)
    path = write_workbook(tmp_path / "book.xlsx", {"Response": sheet_xml(ROWS), "Harm": faulty})
    assert "Response or Harm, with sheet=" in str(refusal(path, "OR"))
    assert_same(read_trials(path, "OR", sheet="response"), CLEAN)
    assert 'book.xlsx, sheet "Harm", line 10' in str(refusal(path, "OR", sheet="Harm"))
    assert "The sheets are Response and Harm" in str(refusal(path, "OR", sheet="Other"))
    assert "no sheets" in str(refusal(file(BINARY), "OR", sheet="Harm"))


def test_a_data_frame_is_left_as_it_was_and_its_rows_are_named():
    frame = pd.read_csv(io.StringIO(BINARY)).convert_dtypes().set_index(["study", "treatment"])
    before = frame.copy()
    assert_same(read_trials(frame, "OR"), CLEAN)
    assert frame.equals(before)
    frame.iloc[2, 0] = -1
    assert 'data frame, row 3, column "events"' in str(refusal(frame, "OR"))
