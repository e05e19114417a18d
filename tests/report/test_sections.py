"""What the appendix says for each kind of network and each setting. No test here needs Quarto."""

import re
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.report.command import command_for
from nmaplug.report.merging import merged
from nmaplug.report.text import as_shown, shell_lines
from tests.paths import CASES, DATA
from tests.report import examples
from tests.report.examples import HIGHER
from tests.report.reading import read
from validation.simulate import random_arms


def test_a_star_has_nothing_to_assess(text_of):
    text = text_of(examples.case(12))
    for what in ("Heterogeneity is", "Inconsistency is", "Small-study effects are"):
        assert f"{what} not assessable" in text
    assert "I²" not in text
    assert "#fig-abilities" in text


def test_only_ties_give_no_ranks_but_the_other_metrics(text_of):
    text = text_of(examples.case(16))
    assert "There is no hierarchy. Every comparison is a tie" in text
    assert "The conventional metrics in Table S" in text
    assert not re.search("#fig-abilities|#fig-ranks|ranks first|highest-ranked", text)


def test_no_ties(text_of):
    assert "ν = 0, and the model is Bradley and Terry" in text_of(examples.case(17))


def test_exclusions_and_corrections_are_listed(text_of):
    ranking = nm.rank(examples.case(3).trials, HIGHER, method="iv")
    text = text_of(ranking)
    assert {"excluded", "corrected"} <= {note.kind for note in ranking.notes}
    assert all(note.text in text for note in ranking.notes)
    assert "not analysed exactly as given" in text


def test_methods_follow_the_settings(text_of):
    trials = examples.ordinary().trials
    usual = text_of(examples.ordinary())
    network = nm.fit_network(trials, engine="native", estimator="REML")
    criterion = nm.Criterion(roe=(0.7, 1.1), better="higher")
    other = text_of(nm.rank(network, criterion, pseudo=0))
    for one, another in [
        ("lower values of the outcome were", "higher values of the outcome were"),
        ("DerSimonian-Laird", "restricted maximum likelihood"),
        ("(MCID) was 1.25, so effects from 0.8 to 1.25 were", "was 0.7 to 1.1"),
        ("every pair of arms in every study.", "network estimate of every pair"),
        ("(the strict rule)", "(the relaxed rule)"),
        ("0.5 of a win", "with no penalty"),
    ]:
        assert (one in usual, another in usual) == (True, False)
        assert (one in other, another in other) == (False, True)
    assert ("recursive partitioning" in usual, "recursive partitioning" in other) == (True, False)


def test_own_criterion(text_of):
    criterion = nm.Criterion(
        better="higher", rule=lambda y, low, high: int(low > 0) - int(high < 0)
    )
    text = text_of(nm.rank(examples.ordinary().trials, criterion))
    assert "No single command repeats this analysis" in text
    assert "unimportant" not in text


def test_without_robustness(text_of):
    text = text_of(nm.rank(examples.ordinary().trials, HIGHER, robustness=False))
    assert "robustness was not examined" in text
    assert "--no-robustness" in text


@pytest.mark.parametrize("studies", [1, 2])
def test_two_treatments_from_contrasts(text_of, studies):
    trials = examples.contrasts(
        [("X", "A", "B", 0.03, 0.004), ("Y", "A", "B", 0.01, 0.02)][:studies]
    )
    text = text_of(nm.rank(trials, nm.Criterion(mcid=0.01, better="lower")))
    assert "B, is significantly better than every other" in text
    assert "follows the number of studies" in text


def test_subgroups(text_of):
    ranking = nm.rank(nm.read_trials(DATA / "planted_subgroups.csv", "OR"), HIGHER)
    tree = nm.partition(ranking, ["age", "rob", "weeks"])
    text = text_of(replace(ranking, tree=tree))
    assert "The hierarchy from study results differs by age and rob" in text
    for node, rows in tree.abilities.groupby("node"):
        assert re.search(rf"Node {node} \([^)]*\): {rows['treatment'].iloc[0]} ranks first", text)


def test_a_tree_that_was_not_tested_is_not_a_finding(text_of):
    ranking = examples.ordinary()
    text = text_of(replace(ranking, tree=nm.partition(ranking, "age", min_studies=30)))
    assert "Differences by age are not assessable" in text
    assert "--min-studies 30" in text


def test_a_large_network_is_whole_in_the_workbook(text_of, tmp_path):
    text = text_of(nm.rank(nm.read_trials(random_arms(1, 40, 700), "OR"), HIGHER))
    assert "Only 18 treatments are shown" in text
    assert len(text) < 50_000
    book = read(tmp_path / "appendix-tables.xlsx")
    assert len(book.table("estimates of every pair")) == 40 * 39 / 2
    assert len(book.table("Included studies")) == 700


def test_several_outcomes_share_their_methods_and_keep_their_labels_apart(text_of):
    text = text_of(examples.case(12), examples.case(16))
    assert "#fig-part1-network" in text
    assert "#fig-part2-network" in text
    for words in ("davidson1970", "# Methods", "# The studies", "PRISMA-NMA items", "seed of the"):
        assert text.count(words) == 1


def test_what_only_some_analyses_say_is_marked():
    texts = ["# H\n\nA.\nB.\n\nD.", "# H\n\nA.\nC.\n\nD.", "# H\n\nA.\nB.\n\nD."]
    assert merged(texts, ["x", "y", "z"]).split("\n\n") == [
        "# H",
        "A.",
        "*For x and z:* B.",
        "*For y:* C.",
        "D.\n",
    ]
    assert merged(texts[:1], ["x"]) == texts[0] + "\n"


def test_risk_of_bias_in_unknown_codes_is_not_guessed(text_of):
    arms = random_arms(3, 4, 12)
    codes = arms["rob"].map({"low": "0", "moderate": "1", "high": "2"})
    text = text_of(nm.fit_network(nm.read_trials(arms.assign(rob=codes), "OR"), engine="native"))
    assert "It is not known which of the data's codes mean" in text
    assert not re.search("#fig-bias|#fig-contributions|average risk of bias", text)


@pytest.mark.parametrize(
    "options",
    [
        "--mcid 1.2 --better higher --exclude 'Birch 2013' --reference 'A:B + C'",
        "--roe 0.7 1.1 --better lower --evidence network --rule strict --pseudo 1 --seed 3",
    ],
)
def test_the_printed_command_repeats_the_analysis(options, tmp_path, monkeypatch):
    lines = (CASES / "07_awkward_labels.csv").read_text(encoding="utf-8")
    (tmp_path / "my trials.csv").write_text(
        f"{lines}E,NA,9,50\nE,None,20,50\nF,NA,9,50\nF,A:B + C,8,50\n", encoding="utf-8"
    )
    monkeypatch.chdir(tmp_path)

    def run(words, folder):
        outcome = CliRunner().invoke(main, [*words, "-o", folder])
        assert outcome.exit_code == 0, outcome.output
        return {p.name: p.read_bytes() for p in (tmp_path / folder / "tables").iterdir()}

    first = run(shlex.split(f"rank 'my trials.csv' --measure OR --engine native {options}"), "one")
    printed = as_shown(shell_lines(command_for(nm.load("one"))))
    assert run(shlex.split(printed.replace("\\\n", ""))[1:], "two") == first
