"""What the words within a column's name say of it, as "sd" and "pain" do in pain_sd."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from nmaplug.readers.names import MATCHES, measure_in, name_key, split_number

OF_CONTRASTS = ("effect", "ratio", "effect_se", "variance", "lower", "upper")
RESULTS = ("events", "mean", "sd", "se", *OF_CONTRASTS)
DENOMINATORS = ("n", "time")
JOINED = {"mean": "mean", "sd": "sd", "se": "se", "n": "n", "r": "events"}
"""The words that are also looked for with no break beside them, as in sddlqi."""

WORD = re.compile(r"%|\d+|[^\W\d_](?:(?<![a-z])[^\W\d_]|[^\W\dA-Z_])*")
"""A word ends at punctuation, at a digit, and where a capital follows a small letter."""
MOST_WORDS = 20

CHANGE = re.compile(r"changes?|chg?|gain|reduction|improve\w*")
BASELINE = re.compile(r"base(line)?\w*|bl|pre|pretest|prior|previous|history|initial")
OUTCOME = re.compile(
    r"efficacy|outcome|endpoint|ep|end|final|post|resp|respon[ds]\w*|remi|remi[st]\w*|relapse\w*|cured?|"
    r"drop(out)?s?|withdr\w*|discont\w*|loss|lost|deaths?|died|mortality|adverse|s?aes?|stay"
)
CHARACTERISTIC = re.compile(
    r"(n|mean|sd|pct)?(age|sex|gender|(fe)?males?|(wo)?men|boys|girls|white|black|asian|race|"
    r"ethnicity|smokers?|education|weight|height|bmi|severity|dos(e|es|age|ing)|mg|sessions?|"
    r"duration|length|follow(up)?|sites|cent(re|er)s|clusters?|rob|bias|quality|"
    r"randomi[sz]ed|enrolled|analy[sz]ed|itt|id|code)"
)
PERIOD = re.compile(r"(day|week|month|year)s?")
NO_COUNT = re.compile(
    r"%|pct|perc\w*|prop(ortion)?|rate|median|q|iqr|min|max|score|size|changes?|"
    r"arm|comparator|sponsor\w*"
)


class Split(NamedTuple):
    """One way to read a name: a word with a role, and the stem that is left.

    Attributes:
        measure: The one that the word states, as "log HR" does.
        is_joined: Whether the word has no break beside it, and so may be there by chance.
    """

    role: str
    stem: str
    measure: str | None = None
    is_joined: bool = False


def splits(name: str) -> list[Split]:
    """Every way to read a name, the surest first. One takes it whole, as a stem with no role."""
    words = list(WORD.finditer(name))[:MOST_WORDS]
    roles = {
        (words[first].start(), words[end - 1].end()): role
        for first, end in combinations(range(len(words) + 1), 2)
        if end - first <= 3
        if (role := _role("".join(word[0] for word in words[first:end])))
    }
    found = [
        Split(role, _stem(name[:start], name[end:]), measure_in(name[start:end]))
        for (start, end), role in roles.items()
        if sum(a <= start and end <= b for a, b in roles) == 1  # not "se" within "se log OR"
    ]
    key = name_key(name)
    joined = [
        Split(role, stem, is_joined=True)
        for word, role in JOINED.items()
        for stem in (key.removeprefix(word), key.removesuffix(word))
        if 1 < len(stem) < len(key)
    ]
    return [*found, Split("", name), *([] if found else joined)]


def _stem(before: str, after: str) -> str:
    return f"{before.strip('._- ()')} {after.strip('._- ()')}".strip()


def _role(words: str) -> str | None:
    """The role in a result that words have. "Time" alone is more often a visit than an exposure."""
    found = MATCHES.get(name_key(words))
    is_wanted = found and found.role in (*RESULTS, *DENOMINATORS) and found != ("time", 1)
    return found.role if found and is_wanted else None


def has_word(pattern: re.Pattern[str], name: str) -> bool:
    return any(pattern.fullmatch(word.casefold()) for word in WORD.findall(name))


def names_outcome(name: str) -> bool:
    """Whether a name speaks of what happened, as weight_change does and prior_relapse does not."""
    return has_word(CHANGE, name) or (has_word(OUTCOME, name) and not has_word(BASELINE, name))


def names_characteristic(name: str) -> bool:
    """Whether a name speaks of the people or the design. In pain_week12, the week is a visit."""
    is_period = has_word(PERIOD, name) and not any(map(str.isdigit, name))
    is_named = is_period or has_word(BASELINE, name) or has_word(CHARACTERISTIC, name)
    return is_named and not names_outcome(name)


def families(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """Names by their stem, and then by the number that they end in, as age1 and age[,2] do."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        stem, number = split_number(name.removesuffix("]"))
        found[stem.rstrip("._ [,")][number] = name
    return found
