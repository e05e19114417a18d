"""What the appendix says for each kind of network and each setting. No test here needs Quarto."""

import re
import shlex
from dataclasses import replace

import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.report.command import command_for
from nmaplug.report.text import as_shown, shell_lines
from tests.paths import CASES, DATA
from tests.report import examples
from tests.report.examples import HIGHER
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
    assert "#tbl-metrics" in text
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
        ("(MCID) was 1.25, which gives a range of equivalence from 0.8 to 1.25", "was 0.7 to 1.1"),
        ("every pair of arms in every study.", "network estimate of every pair"),
        ("(the strict rule)", "(the relaxed rule)"),
        ("0.5 of a win", "with no penalty"),
        ("recursive partitioning", "No search for subgroups"),
    ]:
        assert (one in usual, another in usual) == (True, False)
        assert (one in other, another in other) == (False, True)


def test_own_criterion(text_of):
    criterion = nm.Criterion(
        better="higher", rule=lambda y, low, high: int(low > 0) - int(high < 0)
    )
    text = text_of(nm.rank(examples.ordinary().trials, criterion))
    assert "No single command repeats this analysis" in text
    assert "range of equivalence" not in text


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
    assert "B is significantly better than every other" in text.replace("*", "")
    assert "do not give the numbers of participants" in text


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


def test_a_large_network_points_to_its_tables(text_of):
    text = text_of(nm.rank(nm.read_trials(random_arms(1, 40, 700), "OR"), HIGHER))
    for name in ("arms", "network", "preferences", "splits", "tipping_points"):
        assert f"tables/{name}.csv" in text
    assert len(text) < 80_000


def test_several_outcomes_keep_their_labels_apart(text_of):
    text = text_of(examples.case(12), examples.case(16))
    assert "#fig-part1-network" in text
    assert "#fig-part2-network" in text
    assert text.count("Davidson RR") == 1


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
