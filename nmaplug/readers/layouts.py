"""The layouts of trial data, and which of them a table has."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

import pandas as pd

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.measures import MEASURES, Measure
from nmaplug.readers.cells import each, is_missing, label_of
from nmaplug.readers.names import SUMMARIES, match, measure_in, name_key, split_number
from nmaplug.readers.roles import ACCURACY_ROLES, STUDY_ROLES, Roles, quoted
from nmaplug.spec.words import how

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
}
"""The sets of columns that make an outcome, best first, and the measures that each allows."""

ARM_ROLES = ("events", "n", "mean", "sd", "time")
"""What the result keeps of each arm."""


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
    has_comparator = "treatment" in roles and "treatment2" in roles and "treatment1" not in roles
    if has_comparator and ("effect" in roles or "ratio" in roles):
        roles.rename("treatment", "treatment1")
    _settle_y(roles)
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
    layout = suitable[0]
    if len({other.arms for other in suitable if other.kind == layout.kind == "arms"}) > 1:
        raise roles.findings.error(
            "The columns fit both one row an arm and arms side by side. Name the treatments' "
            f"column, as in {how(columns={'treatment': 'NAME'})}, or use the role treatment1."
        )
    first = roles.candidates.get("treatment1", [""])[0]
    if layout.kind == "pairs" and "[" in first and "treatment1" not in roles.chosen:
        second = roles.candidates["treatment2"][0]
        raise roles.findings.error(
            "Authors of BUGS arrays differ on the direction of an effect. Name the treatment whose "
            "effect it is as treatment1, as in "
            f"{how(columns={'treatment1': second, 'treatment2': first})} "
            f'if it is "{second}" against "{first}".'
        )
    roles.assign([*STUDY_ROLES, "year", *layout.needs, *_extras(layout, roles)], code)
    return layout, MEASURES[code]


def _settle_y(roles: Roles) -> None:
    """Both arms' means and effects are called y. They are effects if each study's baseline has none."""
    study = next((role for role in STUDY_ROLES if role in roles), None)
    is_open = "mean" in roles and "mean" not in roles.chosen and "treatment" in roles
    if not (study and is_open) or any(role in roles for role in ("effect", "ratio", "sd")):
        return
    name, columns = roles.candidates["mean"][0], roles.table.columns
    studies = pd.Series(each(label_of, columns[roles.candidates[study][0]])).replace("", None)
    gaps = pd.Series(each(is_missing, columns[name])).groupby(studies.ffill())
    has_baseline = (gaps.any() & ~gaps.all())[~gaps.all()]
    if has_baseline.all() and name_key(name) == "y":
        roles.rename("mean", "effect")
    elif has_baseline.mean() >= 0.5:
        raise roles.findings.error(
            f'In many studies, an arm has no "{name}". If the others are effects against that arm, '
            f"use {how(columns={'effect': name})}. If they are the arms' own means, use "
            f"{how(columns={'mean': name})}."
        )


def _layouts(roles: Roles) -> Iterator[Layout]:
    """Every layout that is known, best first."""
    in_use = {
        int(arm)
        for role, names in roles.candidates.items()
        for stem, arm in [split_number(role)]
        if arm and stem in ("treatment", "events", "mean") and not roles.is_empty(names[0])
    }
    numbers = tuple(map(str, sorted(in_use | {1, 2})))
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


def _stated_measures(roles: Roles, role: str, measures: tuple[str, ...]) -> tuple[str, ...]:
    """Narrow the measures to those that the names of the estimates' columns state."""
    stated = [measure_in(name) for name in roles.candidates.get(role, [])]
    return measures if None in stated or not stated else tuple(m for m in measures if m in stated)


def _extras(layout: Layout, roles: Roles) -> list[str]:
    """The roles that a layout uses if they are there."""
    of_rows = ["risk_of_bias"] if layout.arms == ("",) else ["risk_of_bias", "arm_count"]
    if layout.kind == "arms":
        of_arms = ["se"] * ("sd" in layout.outcome) + [*SUMMARIES] * ("mean" in layout.outcome)
        # Beside means under a name of the user's own, such columns may be another outcome's.
        if "mean" in layout.outcome and not match(roles.candidates["mean" + layout.arms[0]][0]):
            of_arms = [role for role in of_arms if role + layout.arms[0] in roles.chosen]
        of_arms.append("n")
    else:
        of_arms = list(ARM_ROLES)
        of_rows += ["baseline_se", "baseline_variance", "level"]
        # Beside both a ratio and its logarithm, limits could be those of either.
        if "lower" in roles and "upper" in roles and not ("effect" in roles and "ratio" in roles):
            of_rows += ["lower", "upper"]
    of_rows += ["icc", "clusters", "cluster_size"]
    of_arms += ["clusters"] * (layout.arms != ("",))
    complete = [role for role in of_arms if all(role + arm in roles for arm in layout.arms)]
    return [*(role + arm for arm in layout.arms for role in complete), *of_rows]


def _fitting(roles: Roles) -> list[Layout]:
    """The layouts whose columns are all there, and which need most of those the user chose."""
    layouts = list(_layouts(roles))
    chosen = {role for role in roles.chosen if split_number(role)[0] != "n"}  # n suits them all

    def lacking(layout: Layout) -> list[str]:
        return [role for role in layout.needs if role not in roles]

    def unneeded(layout: Layout) -> int:
        return len(chosen.difference(layout.needs))

    if fitting := [layout for layout in layouts if not lacking(layout)]:
        fewest = min(map(unneeded, fitting))
        return [layout for layout in fitting if unneeded(layout) == fewest]
    if sum(role in roles for role in ACCURACY_ROLES) > 1:
        message = (
            "These are 2×2 tables of diagnostic accuracy, not trials. Use nmaplug dta (in Python, "
            "read_accuracy)."
        )
        raise NotTrialsError(Problem(message, roles.table.place))
    nearest = min(layouts, key=lambda a: (unneeded(a), len(lacking(a)) / len(a.needs), len(a.arms)))
    study = [] if any(role in roles for role in STUDY_ROLES) else ["study"]
    raise roles.findings.error(roles.lacking([*study, *lacking(nearest)]))


def _only_measure(choices: tuple[str, ...], roles: Roles) -> str:
    if len(choices) == 1:
        return choices[0]
    message = (
        f"Choose the effect measure, {listing(choices, 'or')}, as in {how(measure=choices[0])}."
    )
    raise MeasureError(Problem(message, roles.table.place)).allowing(*choices)
