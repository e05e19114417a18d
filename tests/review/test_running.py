import shlex
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nmaplug as nm
from nmaplug.cli import main
from nmaplug.datasets import example_path
from nmaplug.report.command import command_for
from tests.networks import tables_of
from tests.review.examples import LOW_RISK, OUTCOMES, review_of, sheet, written
from validation.peers import run_r

COMMANDS = {
    "Response": "rank --measure OR --column events=cured --better higher --mcid 1.2",
    "Dropout": "network --measure RR --column events=left --better lower",
    "Pain": "rank --measure SMD --column mean=pain_mean --column sd=pain_sd --better lower "
    "--mcid 0.2 --where 'age < 75'",
}
ESTIMATE = ("effect", "se", "lower", "upper")
SCREENING = """
[[accuracy]]
name = "Screening"
data = "tests.csv"
positive = { MMSE = "below", MoCA = "below" }
companions = false
"""


def run(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def assert_same_tables(one, other):
    assert tables_of(one).keys() == tables_of(other).keys()
    for name, table in tables_of(one).items():
        pd.testing.assert_frame_equal(tables_of(other)[name], table, check_exact=True, obj=name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    done = run("review", written(folder, OUTCOMES + LOW_RISK), "-o", folder / "result")
    assert done.exit_code == 0
    assert "[6/6] Pain: Without high risk of bias" in done.stderr
    assert done.stdout.count("Random-effects estimates against T001") == 3
    return folder


@pytest.mark.parametrize("outcome", COMMANDS)
@pytest.mark.parametrize("analysis", ["main", "Without high risk of bias"])
def test_each_analysis_equals_the_single_command(folder, outcome, analysis, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    verb, *options = shlex.split(COMMANDS[outcome])
    options += [] if analysis == "main" else ["--where", "rob != high"]
    options += ["--engine", "native", "--reference", "T001"]
    assert run(verb, "sheet.csv", *options, "-o", tmp_path / "single").exit_code == 0
    ours = nm.load("result")[outcome, analysis]
    assert_same_tables(ours, nm.load(tmp_path / "single"))
    assert ours.settings == nm.load(tmp_path / "single").settings
    assert list(ours.trials.covariates) == ["study", "age", "rob"]

    assert run(*shlex.split(command_for(ours))[1:], "-o", tmp_path / "again").exit_code == 0
    assert_same_tables(ours, nm.load(tmp_path / "again"))


@pytest.mark.r
def test_each_analysis_equals_netmeta_on_rows_chosen_apart(folder):
    effects = pd.read_csv(folder / "result" / "tables" / "effects.csv")
    arms = sheet()
    data = {
        "Response": ("OR", arms.rename(columns={"cured": "events"})),
        "Dropout": ("RR", arms.rename(columns={"left": "events"})),
        "Pain": (
            "SMD",
            arms.rename(columns={"pain_mean": "mean", "pain_sd": "sd"}).query("age < 75"),
        ),
    }
    assert len(effects.groupby(["outcome", "analysis"])) == 6
    for (outcome, analysis), ours in effects.groupby(["outcome", "analysis"]):
        measure, rows = data[outcome]
        rows = rows if analysis == "main" else rows.query("rob != 'high'")
        theirs = run_r("review", "estimates", arms=rows, measure=measure)
        first, second = (
            pd.Index(theirs["treatments"]).get_indexer(ours[f"treatment{k}"]) for k in (1, 2)
        )
        for column in ESTIMATE:
            expected = np.array(theirs[column])[first, second]
            np.testing.assert_allclose(ours[column], expected, rtol=0, atol=1e-8)


@pytest.mark.r
def test_one_r_worker_fits_every_main_analysis(folder, tmp_path, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or start(*a, **k))
    review = review_of(tmp_path, OUTCOMES.replace('engine = "native"', "") + LOW_RISK)
    assert sum("worker.py" in str(words) for words in started) == 1
    assert list(review.analyses["engine"]) == ["netmeta", "native"] * 3
    native = nm.load(folder / "result").effects
    pd.testing.assert_frame_equal(review.effects, native, rtol=0, atol=1e-8)


def test_the_folder_holds_each_analysis_as_a_result_of_its_own(folder):
    review = nm.load(folder / "result")
    index = pd.read_csv(folder / "result" / "tables" / "analyses.csv")
    assert list(review) == list(COMMANDS)
    for row in index.itertuples():
        assert str(nm.load(folder / "result" / row.folder)) == str(
            review[row.outcome, row.analysis]
        )
    effects = pd.read_csv(folder / "result" / "tables" / "effects.csv")
    assert list(effects) == ["outcome", "analysis", "treatment1", "treatment2", *ESTIMATE]
    pd.testing.assert_frame_equal(effects, review.effects)


def test_a_change_to_any_analysis_is_noticed(folder, tmp_path):
    copy = shutil.copytree(folder / "result", tmp_path / "copy")
    shutil.rmtree(copy / "analyses" / "2-dropout" / "main")
    shutil.copytree(
        copy / "analyses" / "1-response" / "main", copy / "analyses" / "2-dropout" / "main"
    )
    with pytest.raises(nm.InputError, match="2-dropout"):
        nm.load(copy)


def test_a_smaller_review_leaves_nothing_of_the_larger(folder, tmp_path):
    copy = shutil.copytree(folder / "result", tmp_path / "copy")
    nm.save(review_of(tmp_path, OUTCOMES[: OUTCOMES.index("mcid")]), copy)
    assert [path.name for path in copy.glob("analyses/*/*")] == ["main"]


def test_where_applies_to_every_analysis(folder, tmp_path):
    done = run(
        "review", written(tmp_path, OUTCOMES), "--where", "rob != high", "-o", tmp_path / "out"
    )
    review, whole = nm.load(tmp_path / "out"), nm.load(folder / "result")
    assert done.exit_code == 0
    assert review["Pain"].estimates.equals(whole["Pain", "Without high risk of bias"].estimates)
    assert command_for(review) == "nmaplug review review.toml --where 'rob != high'"


CHAIN = pd.DataFrame(
    [(s, t, 20 + 9 * k, 100, rob) for s, ts, rob in [
        ("One", "PA", "low"), ("Two", "AB", "high"), ("Three", "BC", "low"), ("Four", "BC", "some"),
    ] for k, t in enumerate(ts)],
    columns=["study", "treatment", "events", "n", "rob"],
)  # fmt: skip


@pytest.mark.parametrize(
    ("keys", "finding"),
    [
        ('where = "rob != high"', "The network is disconnected"),
        ('where = ["rob = high", "rob = low"]', "No study is left"),
        ('exclude = "One"', "No study of the reference, P, is left"),
        ('where = "treatment = P, B"', "No study with two arms"),
    ],
)
def test_a_sensitivity_analysis_with_no_network_is_a_finding(tmp_path, keys, finding):
    CHAIN.to_csv(tmp_path / "chain.csv", index=False)
    text = f"""data = "chain.csv"\nengine = "native"\nmeasure = "OR"\nreference = "P"
        [[outcome]]\nname = "Cure"\nbetter = "higher"
        [[sensitivity]]\nname = "Fewer"\n{keys}
        [[sensitivity]]\nname = "REML"\nestimator = "REML"\n"""
    review = nm.load(nm.save(review_of(tmp_path, text), tmp_path / "out"))
    assert finding in review.analyses["obstacle"][1]
    assert finding in str(review)
    assert list(review.effects["analysis"].unique()) == ["main", "REML"]
    with pytest.raises(nm.InputError, match=finding):
        review["Cure", "Fewer"]


def test_a_sensitivity_analysis_keeps_the_reference_and_says_what_changes(tmp_path):
    top = 'data = "sheet.csv"\nengine = "native"\nmeasure = "OR"\nexclude = "S00030"\n'
    outcome = (
        '[[outcome]]\nname = "Cure"\ncolumns = {events = "cured"}\nbetter = "higher"\nmcid = 1.2\n'
    )
    main = review_of(tmp_path, top + outcome)["Cure"]
    arms = sheet()
    of_reference = arms.loc[arms["treatment"] == main.reference, "study"].unique()
    leader = next(t for t in main.abilities["treatment"] if t != main.reference)
    review = review_of(
        tmp_path,
        f"""{top}{outcome}
        [[sensitivity]]\nname = "Few"\nexclude = {list(of_reference[3:])}
        [[sensitivity]]\nname = "Merged"
        merge = {{ {main.reference} = "Usual", {leader} = "Usual" }}
        """,
    )
    few = review["Cure", "Few"]
    assert few.reference == main.reference != few.trials.reference_named(None)
    assert review["Cure", "Merged"].reference == "Usual"
    assert f"no estimate for {' or '.join(sorted([main.reference, leader]))}" in str(review)


def test_diagnostic_questions_run_beside_outcomes(tmp_path):
    shutil.copy(example_path("mmse_moca"), tmp_path / "tests.csv")
    alone = '[[sensitivity]]\nname = "MMSE"\nwhere = "test = mmse"\noutcomes = "screening"\n'
    review = review_of(tmp_path, OUTCOMES + SCREENING + LOW_RISK + alone)
    data = nm.read_accuracy(tmp_path / "tests.csv", where="test = MMSE")
    assert_same_tables(review["Screening", "MMSE"], nm.fit_dta(data, "below", companions=False))
    assert list(review.accuracy.groupby("analysis", sort=False).size().items()) == [
        ("main", 8),
        ("MMSE", 4),
    ]
    assert "It has no estimate for MoCA<22 or MoCA<26" in str(review)
    assert str(nm.load(nm.save(review, tmp_path / "out"))) == str(review)


def test_an_unconverged_fit_gives_the_exit_status_1(tmp_path):
    shutil.copy(example_path("mmse_moca"), tmp_path / "tests.csv")
    done = run(
        "review", written(tmp_path, SCREENING + "max_iterations = 100"), "-o", tmp_path / "out"
    )
    assert (done.exit_code, nm.load(tmp_path / "out").converged) == (1, False)
