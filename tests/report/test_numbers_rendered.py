"""What the rendered documents say is what the saved tables hold."""

import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from tests.report.reading import numbers_in, read

pytestmark = pytest.mark.quarto
ROUNDING = 0.005001


@pytest.fixture(scope="module", params=["html", "docx"])
def report(request, ordinary_folder):
    return read(ordinary_folder / f"appendix.{request.param}")


@pytest.fixture(scope="module")
def book(ordinary_folder):
    return read(ordinary_folder / "appendix-tables.xlsx")


@pytest.fixture(scope="module")
def saved(ordinary_folder):
    return lambda name: pd.read_csv(ordinary_folder / "tables" / f"{name}.csv")


def test_abilities(book, saved):
    table, preferences = book.table("Each treatment's record"), saved("preferences")
    assert list(table) == list(saved("abilities")["treatment"])
    winners = preferences.apply(lambda row: row.get(row["outcome"]), axis=1)
    for row in saved("abilities").itertuples():
        cells = table[row.treatment]
        assert int(cells["Rank"]) == row.rank
        expected = [row.log_ability, row.lower, row.upper]
        assert numbers_in(cells["Log-ability (95% CI)"]) == pytest.approx(expected, abs=ROUNDING)
        expected = [100 * row.share, 100 * row.share_lower, 100 * row.share_upper]
        assert numbers_in(cells["Share, % (95% CI)"]) == pytest.approx(expected, abs=10 * ROUNDING)
        wins, ties, losses = numbers_in(cells["Wins / ties / losses"])
        played = preferences[["treatment1", "treatment2"]].eq(row.treatment).any(axis=1)
        assert wins == (winners == row.treatment).sum()
        assert ties == (played & winners.isna()).sum()
        assert wins + ties + losses == played.sum()


def test_league_table_has_network_estimates_below_and_direct_ones_above(report, saved):
    (cells,) = [rows for caption, rows in report.tables.items() if "League table" in caption]
    place = {row[k]: k for k, row in enumerate(cells)}
    assert list(place) == list(saved("abilities")["treatment"])

    def check(row, columns, is_above):
        first, second = place[row["treatment1"]], place[row["treatment2"]]
        ratios = np.exp([row[name] for name in columns])
        expected = ratios if first < second else 1 / ratios[[0, 2, 1]]
        down, across = sorted([first, second], reverse=not is_above)
        assert numbers_in(cells[down][across]) == pytest.approx(expected, abs=ROUNDING)
        return cells[down][across]

    ratings = saved("certainty").set_index(["treatment1", "treatment2"])["rating"]
    for row in saved("network").query("model == 'random'").to_dict("records"):
        cell = check(row, ["effect", "lower", "upper"], is_above=False)
        rating = ratings[row["treatment1"], row["treatment2"]].removeprefix("at most ")
        assert cell.count("○") == ["high", "moderate", "low", "very low"].index(rating)
    direct = saved("splits").query("model == 'random'")
    for row in direct.to_dict("records"):
        check(row, ["direct", "direct_lower", "direct_upper"], is_above=True)
    assert sum(bool(cell) for k, row in enumerate(cells) for cell in row[k + 1 :]) == len(direct)


def test_the_explained_cell_favours_the_lower_odds(report):
    first, second, ratio, favoured = re.search(
        r"odds ratio of (\w+) against (\w+) is ([\d.]+) \([\d. to]+\): the estimate favours (\w+)",
        report.text,
    ).groups()
    assert favoured == (first if float(ratio) < 1 else second)
    assert "Values below 1 favour the earlier one" in report.text


def test_metrics(book, saved):
    table = book.table("Ranking metrics")
    names = {"P-score, random": "pscore_random", "P-score, common": "pscore_common"}
    names |= {"P-score with MCID": "pscore_mcid", "PReTA": "preta", "P(best)": "p_best"}
    for row in saved("metrics").to_dict("records"):
        for heading, name in (names | {"SUCRA": "sucra"}).items():
            value, rank = numbers_in(table[row["treatment"]][heading])
            assert value == pytest.approx(row[name], abs=ROUNDING)
            assert rank == 1 + (saved("metrics")[name] > row[name] + 1e-9).sum()


def test_direct_against_indirect(book, saved):
    table = book.table("Direct, indirect and network")
    rows = saved("splits").query("model == 'random'").dropna(subset="indirect")
    assert len(table) == len(rows) > 5
    for row in rows.to_dict("records"):
        cells = table[f"{row['treatment1']} v {row['treatment2']}"]
        for source in ("direct", "indirect", "network"):
            expected = np.exp([row[source], row[f"{source}_lower"], row[f"{source}_upper"]])
            assert numbers_in(cells[source.capitalize()]) == pytest.approx(expected, abs=ROUNDING)
        assert numbers_in(cells["p"]) == pytest.approx([row["p_value"]], abs=ROUNDING)


def test_leader_against_rivals(book, saved):
    table, leader = book.table("Fitted probabilities"), saved("abilities")["treatment"][0]
    assert len(table) == 7
    for row in saved("pair_probabilities").itertuples():
        chances = [100 * row.p_win, 100 * row.p_tie, 100 * row.p_loss]
        if leader in (row.treatment1, row.treatment2):
            rival, order = (row.treatment2, 1) if row.treatment1 == leader else (row.treatment1, -1)
            shown = [numbers_in(cell)[0] for cell in list(table[rival].values())[1:]]
            assert shown == pytest.approx(chances[::order], abs=0.1)


def test_counts_and_tests(book, saved):
    table = book.table("Evidence by treatment")
    for name, arms in saved("arms").groupby("treatment"):
        shown = [numbers_in(table[name][k])[0] for k in ("Studies", "Participants", "Events")]
        assert shown == [len(arms), arms["n"].sum(), arms["events"].sum()]
    shown = [numbers_in(row["Q"])[0] for row in book.table("Parts of Cochran").values()]
    assert shown == pytest.approx(list(saved("q_decomposition")["q"]), abs=ROUNDING)
    points = saved("tipping_points").groupby("study")["mcid"].agg(list)
    for mcid, row in book.table("Tipping points").items():
        assert min(abs(float(mcid) - point) for point in points[row["Study"]]) < 0.00051


def test_pdf_holds_every_row_of_the_html_tables(ordinary_folder):
    pdf = read(ordinary_folder / "appendix.pdf").text.replace(" ", "")
    tables = read(ordinary_folder / "appendix.html").tables
    assert len(tables) == 3
    for rows in tables.values():
        for row in rows[1:]:
            assert "".join(row).replace(" ", "") in pdf


def test_every_figure_has_alt_text_and_both_files(report, ordinary_folder):
    vectors = sorted((ordinary_folder / "figures").glob("*.svg"))
    assert len(report.alts) == len(vectors) >= 7
    assert all(len(alt) > 40 for alt in report.alts)
    assert all(path.with_suffix(".png").is_file() for path in vectors)


def test_quarto_leaves_nothing_behind(ordinary_folder):
    names = {path.name for path in ordinary_folder.iterdir()}
    assert not [name for name in names if name.startswith(("_", ".quarto", ".nmaplug-w"))]


def test_words_contents_point_to_its_headings(ordinary_folder):
    with zipfile.ZipFile(ordinary_folder / "appendix.docx") as archive:
        body = archive.read("word/document.xml").decode()
    pages = re.findall(r"PAGEREF (\w+)", body)
    assert len(pages) > 15
    assert pages == re.findall(r'<w:bookmarkStart w:id="\d+" w:name="(_Toc\d+)"', body)
