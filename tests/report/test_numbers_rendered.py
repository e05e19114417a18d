"""What the rendered documents say is what the saved tables hold."""

import re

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
def saved(ordinary_folder):
    return lambda name: pd.read_csv(ordinary_folder / "tables" / f"{name}.csv")


def test_abilities(report, saved):
    table, preferences = report.table("Each treatment’s record"), saved("preferences")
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


def test_league_table_is_row_against_column(report, saved):
    blocks = report.captioned("League table")
    assert len(blocks) > 1
    cells = {
        (row, column): cell
        for block in blocks
        for row, columns in block.items()
        for column, cell in columns.items()
    }
    for row in saved("network").query("model == 'random'").itertuples():
        forwards = np.exp([row.effect, row.lower, row.upper])
        backwards = 1 / forwards[[0, 2, 1]]
        assert numbers_in(cells[row.treatment1, row.treatment2]) == pytest.approx(
            forwards, abs=ROUNDING
        )
        assert numbers_in(cells[row.treatment2, row.treatment1]) == pytest.approx(
            backwards, abs=ROUNDING
        )


def test_the_explained_cell_favours_the_lower_odds(report):
    first, second, ratio, favoured = re.search(
        r"odds ratio of (\w+) against (\w+) is ([\d.]+) \([\d. to]+\): the estimate favours (\w+)",
        report.text,
    ).groups()
    assert favoured == (first if float(ratio) < 1 else second)
    assert "Values below 1 favour the row" in report.text


def test_metrics(report, saved):
    table = report.table("Ranking metrics")
    names = {"P-score, random": "pscore_random", "P-score, common": "pscore_common"}
    names |= {"P-score with MCID": "pscore_mcid", "PReTA": "preta", "P(best)": "p_best"}
    for row in saved("metrics").to_dict("records"):
        for heading, name in (names | {"SUCRA": "sucra"}).items():
            value, rank = numbers_in(table[row["treatment"]][heading])
            assert value == pytest.approx(row[name], abs=ROUNDING)
            assert rank == 1 + (saved("metrics")[name] > row[name] + 1e-9).sum()


def test_direct_against_indirect(report, saved):
    table = report.table("Direct, indirect and network")
    rows = saved("splits").query("model == 'random'").dropna(subset="indirect")
    assert len(table) == len(rows) > 5
    for row in rows.to_dict("records"):
        cells = table[f"{row['treatment1']} v {row['treatment2']}"]
        for source in ("direct", "indirect", "network"):
            expected = np.exp([row[source], row[f"{source}_lower"], row[f"{source}_upper"]])
            assert numbers_in(cells[source.capitalize()]) == pytest.approx(expected, abs=ROUNDING)
        assert numbers_in(cells["p"]) == pytest.approx([row["p_value"]], abs=ROUNDING)


def test_leader_against_rivals(report, saved):
    table, leader = report.table("Fitted probabilities"), saved("abilities")["treatment"][0]
    assert len(table) == 7
    for row in saved("pair_probabilities").itertuples():
        chances = [100 * row.p_win, 100 * row.p_tie, 100 * row.p_loss]
        if leader in (row.treatment1, row.treatment2):
            rival, order = (row.treatment2, 1) if row.treatment1 == leader else (row.treatment1, -1)
            shown = [numbers_in(cell)[0] for cell in list(table[rival].values())[1:]]
            assert shown == pytest.approx(chances[::order], abs=0.1)


def test_counts_and_tests(report, saved):
    table = report.table("Evidence by treatment")
    for name, arms in saved("arms").groupby("treatment"):
        shown = [numbers_in(table[name][k])[0] for k in ("Studies", "Participants", "Events")]
        assert shown == [len(arms), arms["n"].sum(), arms["events"].sum()]
    shown = [numbers_in(row["Q"])[0] for row in report.table("Parts of Cochran").values()]
    assert shown == pytest.approx(list(saved("q_decomposition")["q"]), abs=ROUNDING)
    points = saved("tipping_points").groupby("study")["mcid"].agg(list)
    for mcid, row in report.table("Tipping points").items():
        assert min(abs(float(mcid) - point) for point in points[row["Study"]]) < 0.00051


@pytest.mark.parametrize("suffix", ["html", "docx", "pdf"])
def test_first_page(suffix, ordinary_folder, saved):
    text, best = read(ordinary_folder / f"appendix.{suffix}").text, saved("rank_intervals").iloc[0]
    share, wins = saved("abilities")["share"][0], (saved("preferences")["outcome"] != "tie").sum()
    assert f"{best.treatment} {best['rank']} {best.lower} to {best.upper} {share:.0%}" in text
    assert "the evidence does not separate a leader" in text
    assert f"{wins} of the {len(saved('preferences'))} study results show" in text
    assert not re.search(r"⟦|\?@|@(fig|tbl|sec)-|\bnan\b|None\b(?! were)", text)


def test_pdf_holds_every_row_of_the_html_tables(ordinary_folder):
    pdf = read(ordinary_folder / "appendix.pdf").text.replace(" ", "")
    tables = read(ordinary_folder / "appendix.html").tables
    assert len(tables) > 18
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
