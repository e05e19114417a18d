"""Names that have a role only in the company of others, as n has beside N."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from nmaplug.readers.names import NUMBERED, Match, match, name_key, split_number
from nmaplug.readers.stems import WORD

TOGETHER = [
    {"ai": "events1", "n1i": "n1", "ci": "events2", "n2i": "n2"},
    {"m1i": "mean1", "sd1i": "sd1", "n1i": "n1", "m2i": "mean2", "sd2i": "sd2", "n2i": "n2"},
    {"x1i": "events1", "t1i": "time1", "x2i": "events2", "t2i": "time2"},
    {"mi": "mean", "sdi": "sd", "ni": "n"},
    {"xi": "events", "ni": "n"},
    {"xi": "events", "ti": "time"},
    {"cases": "diseased", "controls": "healthy"},
]
"""metafor's names, and the groups of a diagnostic study."""

ARM_WORDS = {
    "1": re.compile(r"experimental|exp|e|intervention|int|i|treatment|treat|trt|t|active"),
    "2": re.compile(r"control|ctrl|ctl|cont?|c|comparator|comp"),
}
NUMBERED_ARM = re.compile(r"(?:arm|group) (\d\d?) (.+)|(.+) (?:arm|group) (\d\d?)")


def matches(names: Iterable[str], chosen: Collection[str] = ()) -> dict[str, Match]:
    """The role of each name that has one. `chosen` are the roles that the user has given."""
    alone = {name: match(name) for name in names}
    found = {name: own for name, own in alone.items() if own}
    found |= _of_arms([name for name in alone if name not in found])
    keys = {name_key(name): name for name in alone}
    for roles in TOGETHER:
        if roles.keys() <= keys.keys():
            found |= {keys[key]: Match(role, 0) for key, role in roles.items()}
    stems = {split_number(role)[0] for role in (*chosen, *(own.role for own in found.values()))}
    if stems.isdisjoint(["events", "mean", "median", "effect", "ratio", "tp"]):
        for name, own in list(found.items()):
            capital = re.sub(r"\bn(?![a-z])", "N", name)
            if split_number(own.role)[0] == "n" and capital != name and capital in found:
                found[name] = Match("events" + split_number(own.role)[1], 0)
    return found


def _of_arms(names: list[str]) -> dict[str, Match]:
    """Names such as event.e and "Control N", where both arms have the role."""
    by_role: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name in names:
        for arm, rest in _arm_and_rest(name):
            if (own := match(rest)) and own.role in NUMBERED:
                by_role[own.role][arm].append(name)
                break
    return {
        name: Match(role + arm, 1)
        for role, arms in by_role.items()
        if {"1", "2"} <= arms.keys()
        for arm, own in arms.items()
        for name in own
    }


def _arm_and_rest(name: str) -> Iterator[tuple[str, str]]:
    words = [word.casefold() for word in WORD.findall(name[:100])]
    if found := NUMBERED_ARM.fullmatch(" ".join(words)):
        yield str(int(found[1] or found[4])), found[2] or found[3]
    words = [word for word in words if word not in ("arm", "group")]
    for arm, pattern in ARM_WORDS.items() if len(words) > 1 else ():
        if pattern.fullmatch(words[0]):
            yield arm, " ".join(words[1:])
        if pattern.fullmatch(words[-1]):
            yield arm, " ".join(words[:-1])
