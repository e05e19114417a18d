"""Any table ends in a sound result or in our own error, and some things never matter."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nmaplug as nm
from nmaplug.readers.names import match
from tests.paths import CASES
from tests.readers.tables import (
    BINARY,
    OUTCOMES,
    assert_same,
    baseline_table,
    long_table,
    pair_table,
    sheet_xml,
    wide_table,
    write_workbook,
)

SEEDS = st.integers(0, 2**32 - 1)
MEASURES = st.sampled_from(list(OUTCOMES))
ODD_CELLS = [
    *("", " ", "NA", "NR", "inf", "nan", "x", "=1+1", "1,234", "1.234", "0,5", "1e400", "Total"),
    *("A", "a ", "B", "Study 1", "<5", "2011-03-25", "03/04/2011", "{0}", "\0", "12%", "Score>3"),
    *(0, 0, 0, 1, 2, -1, 0.5, 1e-9, 1e9, 1e29, 1e-29, 1e300, np.nan, np.inf, None, True),
]
ODD_NAMES = ["n", "se", "TE", "HR", "lower", "t", "id", "year", "t3", "V", "rob", "", "study", "na"]
OPTIONS = [
    {"merge_arms": True},
    {"merge": {"A": "B"}},
    {"merge": {"A": "Z", "C": "Z"}},
    {"exclude": ["Study 1"]},
    {"component": "B"},
    {"order": ["C", "A"]},
    {"decimal": "comma"},
    {"columns": {"n": ""}},
    {"columns": {"study": "age"}},
]


def any_layout(rng):
    measure = str(rng.choice(list(OUTCOMES)))
    size = int(rng.integers(2, 6))
    long = long_table(rng, measure, studies=size - 1 + int(rng.integers(3)), treatments=size)
    layout = rng.integers(8)
    if layout < 3:
        return [long, wide_table(long), pair_table(long)][layout], measure
    if layout == 3:
        return baseline_table(long_table(rng, "MD")), "MD"
    if layout == 4:
        wide = wide_table(baseline_table(long_table(rng, "MD")))
        return wide.assign(V=wide["se1"] ** 2).drop(columns=["diff1", "se1"]), "MD"
    pairs = nm.read_trials(long, measure).contrasts.rename(columns={"effect": "TE"})
    if layout == 5:
        return pairs.round(int(rng.integers(2, 9))), measure
    if layout == 6:
        ordered = pair_table(long.sort_values(["study", "treatment"]))
        return ordered.assign(TE=pairs["TE"], seTE=pairs["se"]), measure
    limits = {"HR": 0, "lower": -1.96, "upper": 1.96}
    ratios = {name: np.exp(pairs["TE"] + z * pairs["se"]) for name, z in limits.items()}
    return pairs.drop(columns=["TE", "se"]).assign(**ratios), "HR"


def damaged(table, rng):
    header, rows = list(table.columns), table.astype(object).to_numpy().tolist()
    for _ in range(rng.choice([0, 1, 1, 2, 3, 10])):
        row, column = rng.integers(len(rows)), rng.integers(len(header))
        odd = ODD_CELLS[rng.integers(len(ODD_CELLS))]
        match rng.integers(12):
            case 0:
                rows.append(list(rows[row]))
            case 1 | 2 if len(rows) > 1:
                del rows[row]
            case 3:
                header[column] = str(rng.choice(ODD_NAMES))
            case 4:
                rows = [[*cells[:column], odd, *cells[column + 1 :]] for cells in rows]
            case 5:
                rows[row][column] = rows[rng.integers(len(rows))][column]
            case 6:
                rows[row][column] = rows[row][column - 1]
            case _:
                rows[row][column] = odd
    return pd.DataFrame(rows, columns=header, dtype=object)


def as_frame_or_file(table, rng, folder):
    if rng.random() < 0.5:
        return table
    table.to_csv(folder / "data.csv", index=False, sep=rng.choice([",", ";", "\t"]))
    return folder / "data.csv"


def read_any_trials(seed, folder):
    rng = np.random.default_rng(seed)
    table, measure = any_layout(rng)
    options = OPTIONS[rng.integers(len(OPTIONS))] if rng.random() < 0.4 else {}
    try:
        trials = nm.read_trials(
            as_frame_or_file(damaged(table, rng), rng, folder), measure, **options
        )
    except nm.InputError:
        return
    contrasts, sizes = trials.contrasts, trials.arms["study"].value_counts()
    assert np.isfinite(contrasts[["effect", "se"]]).all(axis=None)
    assert (contrasts["se"] > 0).all()
    assert (trials.coded.first < trials.coded.second).all()
    assert contrasts["study"].value_counts().to_dict() == (sizes * (sizes - 1) // 2).to_dict()
    assert set(trials.arms["treatment"]) == set(trials.treatments)
    assert tuple(trials.covariates["study"]) == trials.studies

    network = nm.fit_network(trials, engine="native")
    rule = nm.Criterion(mcid=1.2 if trials.measure.is_ratio else 0.1, better="higher")
    try:
        ranking = nm.rank(network, rule, evidence="study", robustness=False)
    except nm.InputError as error:
        assert "MCID" in str(error)  # noqa: PT017
        return
    assert np.isfinite(ranking.network.estimates[["effect", "se"]]).all(axis=None)
    assert ranking.metrics.notna().all(axis=None)
    assert np.isfinite(ranking.abilities[["log_ability", "se", "share"]].to_numpy(float)).all()


def read_any_accuracy(seed, folder):
    rng = np.random.default_rng(seed)
    table = pd.read_csv(rng.choice(sorted(CASES.glob("*_dta_*"))))
    try:
        data = nm.read_accuracy(as_frame_or_file(damaged(table, rng), rng, folder))
    except nm.InputError:
        return
    counts = data.counts
    assert (counts[["tp", "fp", "fn", "tn"]] >= 0).all(axis=None)
    assert (counts["tp"] + counts["fn"]).min() > 0
    assert (counts["fp"] + counts["tn"]).min() > 0
    assert not counts.duplicated(["study", "test", "threshold"]).any()
    assert (counts["threshold"].isna().groupby(counts["test"]).nunique() == 1).all()
    assert list(data.covariates["study"]) == list(counts["study"].unique())


def read_any_bytes(seed, folder):
    rng = np.random.default_rng(seed)
    rows = [line.split(",") for line in BINARY.splitlines()]
    book = write_workbook(folder / "book.xlsx", {"Data": sheet_xml(rows)}).read_bytes()
    content = bytearray([BINARY.encode(), BINARY.encode("utf-16"), book][rng.integers(3)])
    for place in rng.integers(len(content), size=rng.choice([1, 2, 20])):
        content[place] = rng.choice([*b'",\n\r\0[', rng.integers(256)])
    (folder / "data").write_bytes(content[: rng.choice([len(content), rng.integers(len(content))])])
    try:
        trials = nm.read_trials(folder / "data", "OR")
    except nm.InputError:
        return
    assert np.isfinite(trials.contrasts[["effect", "se"]]).all(axis=None)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.mark.parametrize("read", [read_any_trials, read_any_accuracy, read_any_bytes])
@settings(max_examples=200)
@given(seed=SEEDS)
def test_any_input_ends_in_a_result_or_our_error(read, seed, folder):
    read(seed, folder)


@settings(max_examples=25)
@given(SEEDS, MEASURES)
def test_neither_layout_nor_row_order_matters(seed, measure):
    long = long_table(seed, measure)
    shuffled = long.sample(frac=1, random_state=seed)
    trials = nm.read_trials(long, measure)
    for table in (shuffled, wide_table(shuffled), pair_table(shuffled)):
        assert_same(nm.read_trials(table, measure), trials)


@settings(max_examples=25)
@given(SEEDS, st.integers(-8, 8))
def test_units_do_not_matter(seed, power):
    long, unit = long_table(seed, "MD"), 10.0**power
    scaled = long.assign(mean=long["mean"] * unit, sd=long["sd"] * unit)
    expected = nm.read_trials(long, "MD").contrasts
    pairs = expected.assign(effect=expected["effect"] * unit, se=expected["se"] * unit)
    for table in (scaled, baseline_table(scaled), pairs):
        found = nm.read_trials(table, "MD").contrasts
        np.testing.assert_allclose(
            found[["effect", "se"]] / unit, expected[["effect", "se"]], rtol=1e-9, atol=1e-12
        )


@settings(max_examples=60)
@given(SEEDS)
def test_the_order_of_rows_and_columns_and_an_unrelated_column_do_not_matter(seed):
    table, measure = any_layout(rng := np.random.default_rng(seed))
    expected = nm.read_trials(table, measure)
    other = table.assign(
        remark=rng.choice(["x", "y", "7"], len(table)), dose=rng.random(len(table))
    )
    other = other.iloc[rng.permutation(len(other)), rng.permutation(other.shape[1])]
    assert_same(nm.read_trials(other, measure, namesakes="one"), expected, ["contrasts"], False)


@settings(max_examples=60)
@given(SEEDS)
def test_a_column_may_have_any_name_that_is_then_given(seed):
    table, measure = any_layout(rng := np.random.default_rng(seed))
    roles = {name: match(name).role for name in table if match(name)}
    name = str(rng.choice(sorted(roles)))
    found = nm.read_trials(
        table.rename(columns={name: "Xyz"}), measure, columns={roles[name]: "xyz"}
    )
    assert_same(found, nm.read_trials(table, measure), ["contrasts"])


@settings(max_examples=40)
@given(SEEDS, st.sampled_from(["outcome", "Time point", "scale"]))
def test_another_outcomes_rows_are_asked_about_and_change_nothing(seed, column):
    table, measure = any_layout(np.random.default_rng(seed))
    numbers = table.select_dtypes("number").columns
    other = table.assign(**{column: "Other"}, **{name: table[name] * 2 for name in numbers})
    both = pd.concat([other, table.assign(**{column: "Main"})]).sort_values("study", kind="stable")
    with pytest.raises(nm.InputError, match="where="):
        nm.read_trials(both, measure, merge_arms=True)
    found = nm.read_trials(both, measure, where=[f"{column} = Main"])
    assert_same(found, nm.read_trials(table, measure), ["contrasts"])
