"""Invented sheets, each of a kind that reviewers bring: the right numbers, or a question."""

import pytest

from nmaplug import read_accuracy, read_trials
from tests.paths import SHEETS
from tests.readers.tables import effect_in, notes, refusal

AXOLIN, BEXATIDE = ("Alder", "Axolin", "Placebo"), ("Alder", "Axolin", "Bexatide")
X = ("A1", "X", "Pbo")
BASELINE = {"effect": "differences", "effect_se": "se.diffs", "baseline_variance": "var.arm1"}
POST = {"mean": "post_mean", "sd": "post_sd"}

EFFECTS = [  # the file, its options, its number of studies, and one pair's effect and error
    ("several_outcomes.csv", "OR", {"where": ["outcome=Response"]}, 2, AXOLIN, 1.1856, 0.3208),
    ("contrast_as_mean.csv", "MD", {}, 3, BEXATIDE, -0.70, 0.3017),
    ("second_v_first.csv", "OR", {}, 3, ("Alder", "A", "B"), -0.80, 0.20),
    ("ci_level.csv", "HR", {}, 3, ("Birch", "Bexatide", "Placebo"), -0.3567, 0.1878),
    ("cluster.csv", "OR", {}, 2, AXOLIN, 0.3403, 0.2610),
    ("mixed_results.csv", "OR", {}, 4, ("Cedar", "Axolin", "Bexatide"), -0.4418, 0.2988),
    ("median.csv", "MD", {}, 3, ("Birch", "Bexatide", "Placebo"), -2, 4.614 * 0.05**0.5),
    ("totals_row_per_study.csv", "OR", {}, 2, X, 0.7673, 0.3263),
    ("treatment_named_total.csv", "OR", {}, 2, ("A", "Total", "Partial"), -0.5390, 0.3318),
    ("merged_n.xlsx", "OR", {}, 4, ("A", "x", "y"), -0.6809, 0.5981),
    ("case_only_treatments.csv", "OR", {}, 2, ("A1", "cBT", "Pbo"), 0.7673, 0.3263),
    (
        "case_only_treatments.csv",
        "OR",
        {"match_case": True},
        2,
        ("B1", "cBT", "Pbo"),
        0.8053,
        0.3416,
    ),
    ("star_missing.csv", "OR", {}, 2, ("Cedar", "Bexatide", "Placebo"), 0.8138, 0.4186),
    ("mean_sd_one_cell.csv", "MD", {}, 1, X, -1, 0.1792),
    ("hr_ci_one_cell.csv", None, {}, 2, X, 0.1823, 0.1468),
    ("two_row_header.xlsx", "OR", {}, 2, X, 0.7673, 0.3263),
    ("help_row.csv", "MD", {}, 1, AXOLIN, -2, 0.8),
    ("exp_control.csv", "OR", {}, 2, AXOLIN, 0.7673, 0.3263),
    ("n_and_N.csv", "OR", {}, 1, X, 0.7673, 0.3263),
    ("control_column.csv", None, {}, 2, X, 0.1823, 0.1468),
    ("revman.rm5", "OR", {}, 1, ("Alder 2011", "Axolin", "Placebo"), 0.7673, 0.3263),
    (
        "revman_rows.csv",
        "RR",
        {"columns": {"comparison": "Subgroup"}},
        2,
        ("Fir", "Dulmarin", "sham"),
        -0.7093,
        0.3141,
    ),
    (
        "two_outcome_pairs.csv",
        "RR",
        {"columns": {"effect": "TE1", "effect_se": "seTE1"}},
        2,
        AXOLIN,
        0.5596,
        0.2420,
    ),
    ("stray_se.csv", "MD", {"columns": POST}, 2, ("Alder", "Therapy", "Waitlist"), -6, 1.1180),
    ("baseline_variance.csv", "OR", {"columns": BASELINE}, 2, BEXATIDE, -0.10, 0.2291),
    ("multiarm_gap.csv", None, {"tolerance": 0.1}, 2, ("Birch", "Axolin", "Placebo"), -0.45, 0.2),
    (
        "many_effects.csv",
        None,
        {"where": ["scale=Sums"]},
        2,
        ("Alder", "Tutoring", "Usual"),
        0.6,
        0.2,
    ),
    ("followup.csv", "IRR", {"columns": {"time": "followup"}}, 2, AXOLIN, -0.3814, 0.2464),
    ("followup.csv", "HR", {}, 2, AXOLIN, -0.3984, 0.2465),
    (
        "same_label_two_studies.csv",
        "OR",
        {"namesakes": "separate"},
        4,
        ("Smith 2005 (1)", "X", "Pbo"),
        0.7673,
        0.3263,
    ),
    (
        "one_number_other_decimal_mark.csv",
        None,
        {"decimal": "point"},
        3,
        ("Birch 2003", "Bexolin", "Placebo"),
        0.3185,
        0.1025,
    ),
]


@pytest.mark.parametrize(("name", "measure", "options", "studies", "pair", "effect", "se"), EFFECTS)
def test_effects(name, measure, options, studies, pair, effect, se):
    trials = read_trials(SHEETS / name, measure, **options)
    assert len(trials.studies) == studies
    assert effect_in(trials, *pair) == pytest.approx((effect, se), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "measure", "options", "words"),
    [
        ("several_outcomes.csv", "OR", {}, "where=['outcome = "),
        ("several_outcomes.csv", "OR", {"merge_arms": True}, "where=['outcome = "),
        ("guard_miss.csv", "RR", {}, "holds the OR, not the RR"),
        ("one_number_other_decimal_mark.csv", None, {}, "decimal='point'"),
        ("text_cell_other_decimal_mark.xlsx", None, {}, "decimal='point'"),
        ("person_years_thousands_point.csv", "IRR", {}, "decimal='comma'"),
        ("same_label_two_studies.csv", "OR", {}, "namesakes='separate'"),
        ("error_cell.xlsx", "OR", {}, '"#REF!" is not a number'),
        ("revman_rows.csv", "OR", {}, "arms=['A', 'B']"),
        ("multiarm_gap.csv", None, {}, "tolerance=0.1"),
        ("many_effects.csv", None, {}, "where=['scale = "),
        ("same_label_contrasts.csv", "OR", {}, "sizes of a shared arm disagree"),
    ],
)
def test_questions(name, measure, options, words):
    assert words in str(refusal(SHEETS / name, measure, **options))


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("totals_row_2x2.csv", 4, ["Index test", 0, 40, 12, 10, 138]),
        ("threshold_column_unrecognised.csv", 5, ["MMSE", 20, 25, 3, 25, 147]),
        ("test_label_tail_dropped.csv", 3, ["PCT >0.5 + CRP", 0, 10, 2, 3, 40]),
        ("test_label_bracket.csv", 2, ["MRI (age >65)", 0, 10, 2, 3, 40]),
        ("dta_sens_spec.csv", 3, ["MarkerA", 10, 40, 30, 10, 70]),
        ("dta_wide_thresholds.csv", 5, ["Index test", 10, 18, 90, 2, 310]),
        ("dta_threshold.csv", 3, ["Stain", 5, 45, 10, 5, 90]),
        ("dta_cohorts.csv", 3, ["Survey", 0, 21, 18, 9, 152]),
    ],
)
def test_tables(name, count, first):
    counts = read_accuracy(SHEETS / name).counts.fillna(0)
    assert (len(counts), counts.iloc[0].tolist()[1:]) == (count, first)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("test_column_unrecognised.csv", "columns={'test': 'Assay'}"),
        ("threshold_german_excel_date.csv", '"01. Mai" is not a number'),
        ("threshold_trailing_words.csv", '"10th percentile" is not a number'),
    ],
)
def test_questions_about_tables(name, words):
    assert words in str(refusal(SHEETS / name, read=read_accuracy))


def test_sums_are_passed_over_with_a_note():
    assert "add up other rows: Overall" in notes(read_accuracy(SHEETS / "totals_row_2x2.csv"))
    assert "Total" not in read_trials(SHEETS / "totals_row_per_study.csv", "OR").treatments


def test_treatments_that_differ_in_case_stay_apart_in_every_option():
    path = SHEETS / "case_only_treatments.csv"
    assert "match_case=True" in notes(read_trials(path, "OR"))
    for kept, gone in (("CBT", "cBT"), ("cBT", "CBT")):
        both = read_trials(path, "OR", match_case=True, order=[gone])
        assert (both.treatments[0], both.reference_named(kept)) == (gone, kept)
        one = read_trials(path, "OR", match_case=True, where=[f"treatment != {gone}"])
        assert one.treatments == (kept, "Pbo")
