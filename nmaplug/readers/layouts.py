"""The layouts of trial data, and which of them a table has."""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple, Self

import numpy as np

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.measures import MEASURES, Measure
from nmaplug.readers.arm_names import SIDES, naming_advice
from nmaplug.readers.cells import each, is_missing
from nmaplug.readers.doubts import require_direction_known, settle_doubts
from nmaplug.readers.names import SUMMARIES, match, measure_in, name_key, split_number
from nmaplug.readers.roles import OF_ACCURACY, STUDY_ROLES, Roles, quoted
from nmaplug.readers.stems import RESULTS
from nmaplug.spec.words import how, which

RATIOS = tuple(code for code, measure in MEASURES.items() if measure.is_ratio)

ARM_DATA = {
    ("events", "n"): ("OR", "RR", "RD"),
    ("events", "time"): ("IRR",),
    ("mean", "sd", "n"): ("MD", "SMD", "ROM"),
    ("mean", "se", "n"): ("MD", "SMD", "ROM"),
    ("mean", "se"): ("MD", "ROM"),
}
CONTRAST_DATA = {
    ("effect", "effect_se"): tuple(MEASURES),
    ("effect", "se"): tuple(MEASURES),
    ("effect", "variance"): tuple(MEASURES),
    ("ratio", "effect_se"): RATIOS,
    ("ratio", "lower", "upper"): RATIOS,
    ("effect", "lower", "upper"): tuple(MEASURES),
    ("ratio", "se"): RATIOS,
    ("effect", "p_value"): tuple(MEASURES),
    ("ratio", "p_value"): RATIOS,
}
"""The sets of columns that make an outcome, best first, and the measures that each allows."""

DERIVABLE = [
    (("percent", "n"), ("events", "n"), ARM_DATA["events", "n"]),
    (("proportion", "n"), ("events", "n"), ARM_DATA["events", "n"]),
    (("events", "n", "follow_up"), ("events", "time"), ("IRR",)),
    (("events", "n", "follow_up"), ("events", "n", "time"), ("HR",)),
    *(
        ((*summaries, "n"), ("mean", "sd", "n"), ARM_DATA["mean", "sd", "n"])
        for summaries in (
            ("mean", "lower", "upper"),
            ("median", "lower_quartile", "upper_quartile"),
            ("median", "iqr"),
            ("median", "minimum", "maximum"),
        )
    ),
]
"""Other columns of arms, the outcome that follows from them, and its measures."""

ARM_ROLES = ("events", "n", "mean", "sd", "time")
"""What the result keeps of each arm."""
SUIT_ALL = ("n", "p_value", *SUMMARIES[2:])


class NotTrialsError(InputError):
    """The table holds 2×2 tables of diagnostic accuracy, not trials."""


class MeasureError(InputError):
    """The measure is not given, or is not among the `choices` that the data allow."""

    choices: tuple[str, ...] = ()

    def allowing(self, *choices: str) -> Self:
        self.choices = choices
        return self


class Layout(NamedTuple):
    """One way to read a table.

    Attributes:
        kind: "arms" for arms' own results, "pairs" for effects of treatment1 against treatment2,
            "baseline" for effects of arms against a baseline arm.
        arms: The numbers that the names of each arm's columns end in; ("",) if a row is an arm.
        outcome: The roles that make the outcome, without those numbers.
        needs: Every role that the layout needs.
    """

    kind: Literal["arms", "pairs", "baseline"]
    arms: tuple[str, ...]
    outcome: tuple[str, ...]
    needs: tuple[str, ...]
    measures: tuple[str, ...]

    @property
    def description(self) -> str:
        if self.kind == "pairs":
            return "one row a comparison, of the first treatment against the second"
        rows = "one row an arm" if self.arms == ("",) else "the arms of a row side by side"
        return rows if self.kind == "arms" else f"{rows}, with effects against a baseline arm"


def choose_layout(roles: Roles, code: str | None) -> tuple[Layout, Measure]:
    """Find the layout and the measure, and assign the columns. Ask where there is a choice."""
    settle_doubts(roles)
    fitting = _fitting(roles)
    choices = tuple(dict.fromkeys(c for layout in fitting for c in layout.measures))
    if code is None:
        code = _only_measure(fitting[0].measures if fitting[0].kind == "pairs" else choices, roles)
    suitable = [layout for layout in fitting if code in layout.measures]
    if not suitable:
        names = quoted((roles.candidates[role][0] for role in fitting[0].needs), "and")
        raise roles.findings.error(
            f"The columns {names} give {listing(choices, 'or')}, but the measure is {code}. Choose "
            f"another measure, or name other columns with {how(columns={'ROLE': 'NAME'})}."
        )
    layout = _with_most_studies(suitable, roles)
    if len({other.arms for other in suitable if other.kind == layout.kind == "arms"}) > 1:
        raise roles.findings.error(
            "The columns fit both one row an arm and arms side by side. Name the treatments' "
            f"column, as in {how(columns={'treatment': 'NAME'})}, or use the role treatment1."
        )
    if layout.kind == "pairs":
        require_direction_known(roles)
    roles.assign([*STUDY_ROLES, "year", *layout.needs, *_extras(layout, roles)], code)
    return layout, MEASURES[code]


def _layouts(roles: Roles) -> Iterator[Layout]:
    """Every layout that is known, best first."""
    numbers = _numbers_of_arms(roles)
    treatments = tuple(f"treatment{arm}" for arm in numbers)
    for outcome, measures in CONTRAST_DATA.items():
        measures = _stated_measures(roles, outcome[0], measures)
        if len(numbers) == 2:
            yield Layout("pairs", numbers, outcome, (*treatments, *outcome), measures)
    for arms in (("",), numbers):
        for outcome, measures in ARM_DATA.items():
            needs = tuple(role + arm for arm in arms for role in ("treatment", *outcome))
            yield Layout("arms", arms, outcome, needs, measures)
    for outcome, measures in CONTRAST_DATA.items():
        measures = _stated_measures(roles, outcome[0], measures)
        yield Layout("baseline", ("",), outcome, ("treatment", *outcome), measures)
    # BUGS calls both means and effects y. They are effects if the first arm has none.
    is_y = name_key(roles.candidates.get("mean2", [""])[0]) == "y2"
    outcome = ("mean" if is_y else "effect", "se")
    if not any(role + arm in roles for role in outcome for arm in ("", "1")):
        needs = tuple(role + arm for arm in numbers[1:] for role in outcome)
        yield Layout("baseline", numbers, outcome, (*treatments, *needs), tuple(MEASURES))
    for arms, (given, outcome, measures) in product((("",), numbers), DERIVABLE):
        own = (role + arm for arm in arms for role in ("treatment", *given))
        # One length of follow-up may serve all the arms of a row.
        shared = ("follow_up" if r[:9] == "follow_up" and r not in roles else r for r in own)
        yield Layout("arms", arms, outcome, tuple(dict.fromkeys(shared)), measures)


def _numbers_of_arms(roles: Roles) -> tuple[str, ...]:
    """Once the user has named an outcome, a number such as that of event12 may be another's."""
    is_named = any(split_number(role)[0] in RESULTS for role in roles.chosen)
    in_use = {
        int(arm)
        for role, names in roles.candidates.items()
        for stem, arm in [split_number(role)]
        if stem == "treatment"
        or (stem in ("events", "mean") and (role in roles.chosen or not is_named))
        if arm and not roles.is_empty(names[0])
    }
    arms = (
        k for k in sorted(in_use | {1, 2}) if k < 11 or 10 in in_use or f"treatment{k}" in roles
    )
    return tuple(map(str, arms))


def _with_most_studies(suitable: list[Layout], roles: Roles) -> Layout:
    """The best, unless some of its rows have only an effect against a baseline arm."""
    best = suitable[0]
    other = next((own for own in suitable if own.kind == "baseline" and own.arms == ("",)), best)
    if best.kind != "arms" or best.arms != ("",) or other is best:
        return best
    lacks, lacks_effect = (
        np.array(each(is_missing, roles.table.columns[roles.candidates[role][0]]))
        for role in (best.needs[1], other.outcome[0])
    )
    return other if (lacks & ~lacks_effect).any() else best


def _stated_measures(roles: Roles, role: str, measures: tuple[str, ...]) -> tuple[str, ...]:
    """Narrow the measures to those that the names of the estimates' columns state."""
    stated = [measure_in(name) for name in roles.candidates.get(role, [])]
    return measures if None in stated or not stated else tuple(m for m in measures if m in stated)


def _extras(layout: Layout, roles: Roles) -> list[str]:
    """The roles that a layout uses if they are there."""
    of_rows = ["risk_of_bias", "indirectness", "icc", "clusters", "cluster_size"]
    of_rows += [role for role in ("cohort", "comparison") if role in roles.chosen]
    of_rows += ["arm_count"] * (layout.arms != ("",))
    if layout.kind == "arms":
        of_arms, spare = ["n"], _spare(layout)
        # Beside results under a name of the user's own, such columns may be another outcome's.
        name = roles.candidates.get(layout.outcome[0] + layout.arms[0], ["mean"])[0]
        is_own = match(name) is not None
        of_arms += [r for r in spare if is_own or r + layout.arms[0] in roles.chosen]
        of_rows += [
            r for r in spare if r in ("follow_up", "p_value") and (is_own or r in roles.chosen)
        ]
    else:
        is_own = match(roles.candidates[layout.needs[-len(layout.outcome)]][0]) is not None
        of_arms = list(ARM_ROLES)
        of_rows += ["baseline_se", "baseline_variance", "level"]
        of_rows += (
            ["p_value"]
            * (layout.arms == ("",) or layout.kind == "pairs")
            * (is_own or "p_value" in roles.chosen)
        )
        # Beside both a ratio and its logarithm, limits could be those of either.
        if "lower" in roles and "upper" in roles and not ("effect" in roles and "ratio" in roles):
            of_rows += ["lower", "upper"]
    of_arms += ["clusters"] * (layout.arms != ("",))
    complete = [role for role in of_arms if all(role + arm in roles for arm in layout.arms)]
    return [*(role + arm for arm in layout.arms for role in complete), *of_rows]


def _spare(layout: Layout) -> list[str]:
    """The roles that can fill the gaps in an arm's results."""
    if "mean" in layout.outcome:
        return ["mean", *["se"] * ("sd" in layout.outcome), *SUMMARIES, "p_value"]
    return ["follow_up"] if "time" in layout.outcome else ["percent", "proportion"]


def _fitting(roles: Roles) -> list[Layout]:
    """The layouts whose columns are all there, and which need most of those the user chose."""
    layouts = list(_layouts(roles))
    chosen = {role for role in roles.chosen if split_number(role)[0] not in SUIT_ALL}

    def lacking(layout: Layout) -> list[str]:
        return [role for role in layout.needs if role not in roles]

    def unneeded(layout: Layout) -> int:
        return len(chosen.difference(layout.needs))

    if fitting := [layout for layout in layouts if not lacking(layout)]:
        fewest = min(map(unneeded, fitting))
        return [layout for layout in fitting if unneeded(layout) == fewest]
    stems = {match(split_number(name_key(name))[0]) for name in roles.table.columns}
    if len({*roles.chosen, *(own.role for own in stems if own)}.intersection(OF_ACCURACY)) > 1:
        message = (
            "These are 2×2 tables of diagnostic accuracy, not trials. Use "
            f"{which('dta', 'fit_dta', '[[accuracy]]')}."
        )
        raise NotTrialsError(Problem(message, roles.table.place))
    nearest = min(layouts, key=lambda a: (unneeded(a), len(lacking(a)) / len(a.needs), len(a.arms)))
    if lacking(nearest) == [*SIDES]:
        raise roles.findings.error(
            "The arms have no names. If two columns hold them, give those the roles treatment1 and "
            f"treatment2, as in {how(columns={'treatment1': 'NAME'})}. {naming_advice()} The "
            f"columns are {quoted(roles.table.columns, 'and', 60)}."
        )
    study = [] if any(role in roles for role in STUDY_ROLES) else ["study"]
    raise roles.findings.error(roles.lacking([*study, *lacking(nearest)]))


def _only_measure(choices: tuple[str, ...], roles: Roles) -> str:
    if len(choices) == 1:
        return choices[0]
    message = (
        f"Choose the effect measure, {listing(choices, 'or')}, as in {how(measure=choices[0])}."
    )
    raise MeasureError(Problem(message, roles.table.place)).allowing(*choices)
