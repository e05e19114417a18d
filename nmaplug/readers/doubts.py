"""Names that can have either of two roles, and how the table settles which."""

import re

import pandas as pd

from nmaplug.readers.cells import each, is_missing, label_of, readings_of
from nmaplug.readers.names import name_key, split_number
from nmaplug.readers.roles import STUDY_ROLES, Roles, quoted
from nmaplug.readers.stems import has_word
from nmaplug.spec.words import how

FLAGS = {"0", "1", "yes", "no", "y", "n", "true", "false", ""}
TREATMENT = re.compile(r"treat(ment)?|trt|intervention|drug|node")
FOLLOW_UP = re.compile(r"(?!.*(person|patient|total)).*(followup|duration).*|fu")


def settle_doubts(roles: Roles) -> None:
    _require_treatment_known(roles)
    _settle_comparator(roles)
    _settle_y(roles)
    _settle_follow_up(roles)


def require_direction_known(roles: Roles) -> None:
    first, second = (roles.candidates[role][0] for role in ("treatment1", "treatment2"))
    if "[" in first and "treatment1" not in roles.chosen:
        raise roles.findings.error(
            "Authors of BUGS arrays differ on the direction of an effect. Name the treatment whose "
            "effect it is as treatment1, as in "
            f"{how(columns={'treatment1': second, 'treatment2': first})} "
            f'if it is "{second}" against "{first}".'
        )


def _require_treatment_known(roles: Roles) -> None:
    """A column called "arm" often says no more than which arm is the control."""
    name = roles.candidates.get("treatment", [""])[0]
    if name_key(name) != "arm" or "treatment" in roles.chosen:
        return
    others = [n for n in roles.table.columns if has_word(TREATMENT, n) and not roles.is_empty(n)]
    if rivals := [
        n for n in others if readings_of(set(roles.table.columns[n])).unreadable.mean() > 0.5
    ]:
        raise roles.findings.error(
            f"Which of {quoted([name, *rivals], 'and', 8)} names the treatments? Say so, as in "
            f"{how(columns={'treatment': rivals[0]})}."
        )


def _settle_comparator(roles: Roles) -> None:
    """Beside a comparator, the treatment is the first of two. A column of yes and no is none."""
    if "treatment" not in roles or "treatment2" not in roles or "treatment1" in roles:
        return
    cells = roles.table.columns[roles.candidates["treatment2"][0]]
    is_flag = {label_of(cell).casefold() for cell in set(cells)} <= FLAGS
    is_of_pair = any(role in roles for role in ("effect", "ratio", "events1", "mean1", "median1"))
    if is_of_pair and ("treatment2" in roles.chosen or not is_flag):
        roles.rename("treatment", "treatment1")


def _settle_y(roles: Roles) -> None:
    """Both arms' means and effects are called y. They are effects if each baseline has none."""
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


def _settle_follow_up(roles: Roles) -> None:
    """Beside an arm's size, a time that is called follow-up is that of each person."""
    has_sizes = "n" in roles or "n1" in roles
    for role, name in list(roles.chosen.items()):
        stem, arm = split_number(role)
        if stem == "time" and has_sizes and FOLLOW_UP.fullmatch(split_number(name_key(name))[0]):
            del roles.chosen[role]
            roles.rename(role, "follow_up" + arm)
