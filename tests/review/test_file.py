"""How a review file is read, and how its mistakes are reported."""

import pytest

import nmaplug as nm
from nmaplug.review import running
from nmaplug.spec.review import ReviewFile
from tests.review.examples import LOW_RISK, OUTCOMES, review_of, written


def values_of(tmp_path, text):
    file = ReviewFile(written(tmp_path, text))
    file.stop_on_faults()
    return {(q, request.name): request.values for q, rs in file.requests.items() for request in rs}


def mistakes(tmp_path, text):
    with pytest.raises(nm.InputError) as caught:
        review_of(tmp_path, text)
    return [str(problem) for problem in caught.value.problems]


def test_later_sections_override_but_tables_merge_and_conditions_add_up(tmp_path):
    values = values_of(
        tmp_path,
        """
        where = "a = 1"\ncolumns = { n = "size", events = "x" }\nmcid = 1.2\nprior = "published"
        [[outcome]]\nname = "A"\nwhere = ["b = 2"]\ncolumns = { events = "y" }
        [[outcome]]\nname = "B"
        [[accuracy]]\nname = "C"
        [[sensitivity]]\nname = "S"\nwhere = "c = 3"\nroe = [0.9, 1.1]\noutcomes = ["a"]
        [[sensitivity]]\nname = "T"\nprior = "weak"
        """,
    )
    assert list(values) == [("A", "main"), ("A", "S"), ("B", "main"), ("C", "main"), ("C", "T")]
    assert values["A", "S"] == {
        "where": ("a = 1", "b = 2", "c = 3"),
        "columns": {"n": "size", "events": "y"},
        "roe": (0.9, 1.1),
    }
    assert (values["B", "main"]["mcid"], "mcid" in values["C", "main"]) == (1.2, False)
    assert [values["C", name]["prior"] for name in ("main", "T")] == ["published", "weak"]


def test_a_file_as_users_type_it_reads_as_a_clean_one(tmp_path):
    clean = values_of(tmp_path, OUTCOMES + "merge_arms = true\n" + LOW_RISK)
    typed = OUTCOMES.replace("mcid", "MCID").replace('"higher"', '"Higher"').replace("1.2", '"1.2"')
    typed += "merge-arms = true\n" + LOW_RISK.replace("[[sensitivity]]", "[Sensitivity]")
    assert values_of(tmp_path, "\ufeff" + typed.replace("\n", "\r\n")) == clean


def test_all_mistakes_come_together_by_section_and_key_before_any_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "fitting", lambda _: pytest.fail("a fit was started"))
    text = "titel = 'x'\n" + OUTCOMES.replace("mcid = 1.2", "mcdi = 1.2\nreference = 'Aspirin'")
    text = text.replace('"left"', '"lfet"').replace("mcid = 0.2", "mcid = 0.2\nby = 'height'")
    text += '[[outcome]]\nname = "Deaths"\ndata = "absent.csv"\nseed = -1\n'
    text += LOW_RISK.replace('high"]', 'hihg"]\nbetter = "lower"')
    found = mistakes(tmp_path, text)
    expected = [
        'at the top, key "titel": There is no key "titel". Did you mean "title"?',
        '[[outcome]] "Response", key "mcdi": There is no key "mcdi". Did you mean "mcid"?',
        '[[outcome]] "Response", key "reference": The reference "Aspirin" is not among',
        '[[outcome]] "Dropout", key "columns": sheet.csv: There is no column "lfet". Did you mean',
        '[[outcome]] "Pain", key "by": There is no covariate "height"',
        '[[outcome]] "Deaths", key "seed": seed must be a whole number, 0 or more',
        '[[outcome]] "Deaths", key "better": Say whether higher or lower',
        '[[outcome]] "Deaths", key "data": ',
        'risk of bias", key "better": A sensitivity analysis keeps',
        'key "where": sheet.csv: In "rob != hihg", no row has the value "hihg". Did you mean',
    ]
    assert [sum(text in mistake for mistake in found) for text in expected] == [1] * len(expected)
    assert len(found) == len(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "nothing to analyse"),
        ("title = “Ours”", 'straight "quotation marks"'),
        (OUTCOMES.replace("[[outcome]]", "[[outcomes]]"), 'Did you mean "outcome"'),
        (OUTCOMES.replace('"Dropout"', '"response"'), "name is taken"),
        (OUTCOMES.replace('name = "Pain"', ""), '[[outcome]] 3, key "name"'),
        (OUTCOMES.replace('data = "sheet.csv"', ""), "Name the sheet"),
        (OUTCOMES.replace('measure = "OR"', ""), 'as in measure = "OR"'),
        (OUTCOMES + 'title = "Ours"', "above the first section"),
        (OUTCOMES + 'positive = "below"', "another kind of section"),
        (OUTCOMES + "roe = [-0.1, 0.1]", "not both"),
        (OUTCOMES.replace("mcid = 1.2", "by = 'age'"), "needs an mcid"),
        (OUTCOMES.replace("age < 75", "age"), "is not a condition"),
        (OUTCOMES.replace("age < 75", "age < 5"), "No study is left"),
        (OUTCOMES + LOW_RISK + 'outcomes = ["Pian"]', 'Did you mean "Pain"'),
        (OUTCOMES + LOW_RISK + 'prior = "weak"', "no option of"),
        (OUTCOMES + '[[sensitivity]]\nname = "Main"\nseed = 1', "name is taken"),
        (OUTCOMES + '[[sensitivity]]\nname = "Idle"', "changes nothing"),
        (OUTCOMES + '[[sensitivity]]\nname = "MD"\nmeasure = "MD"\noutcomes = "Pain"', "Give one"),
        ("mcid = 1.2\n" + OUTCOMES.replace("mcid = 0.2", ""), "The MCID is for the risk ratio"),
        (OUTCOMES + "".join(f"[[sensitivity]]\nname='{k}'\nseed=1\n" for k in range(400)), "limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_gets_one_clear_message(tmp_path, text, message):
    (found,) = mistakes(tmp_path, text)
    assert message in found
