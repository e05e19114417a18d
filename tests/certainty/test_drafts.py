"""The drafts, beside CINeMA's worked example and on networks whose answer is plain."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nmaplug as nm
from tests.paths import REFERENCE, SHARED
from tests.readers.tables import assert_same, long_table

PAIR = ["treatment1", "treatment2"]
DOMAINS = ["bias", "reporting", "indirectness", "imprecision", "heterogeneity", "incoherence"]


def ranked(table, measure="MD", mcid=1, better="higher", order=(), **options):
    trials = nm.read_trials(table, measure, order=order)
    return nm.rank(trials, nm.Criterion(mcid=mcid, better=better), robustness=False, **options)


def pairs(effects, se=0.1, **columns):
    table = pd.DataFrame({"treat1": "A", "treat2": "B", "MD": effects, "se": se, **columns})
    return table.assign(study=table.index)


def judged(table, **options):
    return ranked(table, **options).certainty.ratings.iloc[0]


@pytest.mark.shared
def test_the_sixty_judgements_of_cinemas_example():
    published = pd.read_csv(REFERENCE / "certainty_elliott.csv")
    ranking = ranked(SHARED / "files" / "cinema_long_elliott.csv", "OR", 1.2, "lower")
    both = published.merge(ranking.certainty.ratings, on=PAIR)
    assert len(both) == 15
    for domain in ("bias", "imprecision", "heterogeneity", "incoherence"):
        assert both[domain].tolist() == both[f"published_{domain}"].tolist()
    shares = ranking.contributions.levels.query("role == 'risk_of_bias' and level == '1'")
    assert shares["share"].tolist() == pytest.approx(both["netmeta_share_low"].tolist(), abs=1e-8)


@pytest.mark.parametrize(
    ("effect", "se", "concern"),
    [
        (3, 0.5, "none"),
        (0.1, 0.3, "none"),
        (0.9, 0.4, "none"),
        (0.8, 0.6, "some"),
        (0.2, 1, "major"),
    ],
)
def test_imprecision(effect, se, concern):
    assert judged(pairs([effect], se))["imprecision"] == concern
    assert judged(pairs([-effect], se))["imprecision"] == concern


def test_a_domain_without_data_is_never_free_of_concern():
    row = judged(pairs([3]))
    assert [row[domain] for domain in (*DOMAINS[:3], "heterogeneity")] == ["not assessed"] * 4
    assert (row["rating"], row["draft"]) == ("at most high", True)
    assert judged(pairs([3] * 4, rob=["low", "low", None, None]))["bias"] == "not assessed"
    assert judged(pairs([3] * 5, rob=["low"] * 4 + [None]))["bias"] == "none"
    assert judged(pairs([3] * 4, rob=["high", "high", None, None]))["bias"] == "some"


def test_a_star_cannot_be_shown_to_be_coherent():
    ratings = ranked(pairs([3, 3], treat1=["A", "C"])).certainty.ratings
    assert set(ratings["incoherence"]) == {"major"}
    assert judged(pairs([3, 3]))["incoherence"] == "none"


@pytest.mark.parametrize(
    ("rule", "concern"), [("average", "some"), ("majority", "none"), ("highest", "major")]
)
def test_rules_for_the_studies_grades(rule, concern):
    table = pairs([3] * 5, rob=["Low risk", "L", "1", "serious", "HIGH RISK OF BIAS"])
    assert judged(table.replace("1", "low"), grade_by=rule)["bias"] == concern
    assert (
        judged(table.rename(columns={"rob": "Indirectness"}), grade_by=rule)["indirectness"]
        == concern
    )


def test_unknown_codes_are_asked_about():
    with pytest.raises(nm.InputError, match=r'what "S" means.*grades=\{.S.: .moderate.\}'):
        judged(pairs([3, 3], rob=["L", "S"]))
    assert judged(pairs([3, 3], rob=["S", "S"]), grades={"s": "high"})["bias"] == "major"
    with pytest.raises(nm.InputError, match='"1" and "2" mean'):  # They may run from 0 to 2.
        judged(pairs([3] * 3, rob=[0, 1, 2]), grades={"0": "low"})
    assert ranked(pairs([3, 3], rob=["L", "S"]), certainty=False).certainty is None


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_neither_order_nor_direction_matters(seed):
    rng, table = np.random.default_rng(seed), long_table(seed, "OR", studies=9)
    table["rob"] = table["study"].map(
        dict(zip(table["study"], rng.integers(1, 4, len(table)), strict=True))
    )
    expected = ranked(table, "OR", 1.3, reference="A", method="iv")
    turned = table.assign(events=table["n"] - table["events"]).sample(frac=1, random_state=seed)
    found = ranked(
        turned, "OR", 1.3, "lower", [*rng.permutation([*"ABCDE"])], reference="A", method="iv"
    )

    def unordered(rows):
        return rows.assign(**dict(zip(PAIR, np.sort(rows[PAIR]).T, strict=True))).sort_values(
            [c for c in (*PAIR, "domain", "study") if c in rows], ignore_index=True
        )

    for part, name in (("certainty", "reasons"), ("contributions", "studies")):
        one, other = (unordered(getattr(getattr(r, part), name)) for r in (found, expected))
        pd.testing.assert_frame_equal(one, other, atol=1e-10, rtol=0)
    assert found.absolute.effects["risk"].tolist() == pytest.approx(
        (1 - expected.absolute.effects["risk"]).tolist()
    )


@pytest.mark.parametrize("measure", ["OR", "SMD", "IRR"])
def test_cinemas_input_holds_the_same_trials(measure):
    table = (
        long_table(1, measure).drop(columns="age").assign(rob="some concerns", indirectness="low")
    )
    ranking = ranked(table, measure, 1.2)
    given = ranking.certainty.cinema
    assert {"id", "rob", "indirectness"} <= set(given)
    assert (set(given["rob"]), set(given["indirectness"])) == ({2}, {1})
    again = nm.read_trials(given, measure, columns={"effect": "effect"} if measure == "IRR" else {})
    assert_same(again, ranking.trials, ["contrasts"], exact=False)
