"""The column names that are recognised, and the role of each.

Case, spaces and punctuation in a name do not matter. Names after a semicolon count only when no
earlier name is present.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nmaplug.core.errors import InputError, listing

NAMES = {
    "study": "studlab; study, study name, study label, trial, trial name, studyc",
    "author": "author, authors, first author, study author; name",
    "year": "year, publication year, pub year",
    "study_id": "study id, trial id, study number, studyn; id, unique id",
    "treatment": "treatment, treat, treatment name, trtc, drug, drug name, intervention, "
    "experimental; trt, t; "
    "trtn, arm",
    "treatment2": "comparator; control",
    "comparison": "comparison",
    "cohort": "cohort; result id",
    "events": "events, event, responders, number of events, num events, n events; r, cases",
    "percent": "events %, % events, responders %, % responders",
    "proportion": "event proportion",
    "n": "n, total, n total, sample size, participants, patients, n analysed, n analyzed; n "
    "randomised, n randomized, no randomised, no randomized",
    "mean": "mean; y",
    "sd": "sd, std dev, standard deviation",
    "se": "se, sem, std err, std error, standard error",
    "time": "person time, person years, patient years, pyears; time, exposure, E",
    "follow_up": "follow up, follow up years, follow up months, follow up weeks",
    "effect": "TE, yi, diff, MD, SMD, RD, log OR, log RR, log HR, log IRR, log ROM, ln OR, ln RR, "
    "ln HR, ln IRR, ln ROM; effect, effect size, estimate",
    "ratio": "OR, RR, HR, IRR, ROM, odds ratio, risk ratio, hazard ratio, rate ratio; ratio",
    "effect_se": "seTE, sei, se diff, se MD, se SMD, se RD, se log OR, se log RR, se log HR, se "
    "log IRR, se log ROM, "
    "se ln OR, se ln RR, se ln HR, se ln IRR, se ln ROM",
    "variance": "varTE, vi, variance, var",
    "lower": "lower, lower CI, CI lower, CI low, lower limit, lower bound, "
    "LCL, LCI, ci.lb, conf.low, CI start",
    "upper": "upper, upper CI, CI upper, CI high, upper limit, upper bound, "
    "UCL, UCI, ci.ub, conf.high, CI end",
    "level": "CI level, confidence level, conf.level",
    "p_value": "p value, pval; p",
    "median": "median",
    "lower_quartile": "Q1, P25, lower quartile, first quartile, IQR lower, IQR low",
    "upper_quartile": "Q3, P75, upper quartile, third quartile, IQR upper, IQR high",
    "iqr": "IQR, interquartile range",
    "minimum": "min, minimum, range low",
    "maximum": "max, maximum, range high",
    "icc": "ICC, intracluster correlation, intraclass correlation",
    "clusters": "clusters, n clusters, number of clusters",
    "cluster_size": "cluster size, mean cluster size, average cluster size",
    "baseline_se": "baseline se, se baseline",
    "baseline_variance": "baseline variance, V",
    "arm_count": "na",
    "risk_of_bias": "overall rob, rob overall, overall risk of bias; rob, risk of bias, bias",
    "indirectness": "indirectness, overall indirectness",
    "test": "test, test name, index test",
    "threshold": "threshold, cutoff, cutpoint, threshold value, cutoff value",
    "tp": "TP, tpos, true positive, true positives",
    "fp": "FP, fpos, false positive, false positives",
    "fn": "FN, fneg, false negative, false negatives",
    "tn": "TN, tneg, true negative, true negatives",
    "sensitivity": "sensitivity, sens, sensitivity %, sens %",
    "specificity": "specificity, spec, specificity %, spec %",
    "diseased": "diseased, n diseased, with condition",
    "healthy": "healthy, n healthy, non diseased, n non diseased, without condition",
}
SUMMARIES = (
    "lower",
    "upper",
    "median",
    "lower_quartile",
    "upper_quartile",
    "iqr",
    "minimum",
    "maximum",
)
"""What an arm's mean and SD can be derived from."""
NUMBERED = (
    "treatment",
    "events",
    "n",
    "mean",
    "sd",
    "se",
    "time",
    "effect",
    "clusters",
    "percent",
    "proportion",
    "follow_up",
    *SUMMARIES,
)
"""The roles that may carry the number of an arm, as in `n1`, `N.2` and `t[,3]`."""

OF_EITHER_SCALE = ("effect", "effectsize", "estimate")
"""Names that do not say whether they hold ratios or their logarithms."""

SPELT_OUT = {
    "oddsratio": "OR",
    "riskratio": "RR",
    "hazardratio": "HR",
    "rateratio": "IRR",
    "relativerisk": "RR",
    "riskdifference": "RD",
    "meandifference": "MD",
    "stdmeandifference": "SMD",
}
OF_PAIRWISE = re.compile(r"studlab|TE|seTE|(treat|event|n|mean|sd|time)[12]")
"""The columns that R's pairwise() makes. It appends the user's own, which may be other outcomes."""

OF_STATA = {"_t2": "treatment1", "_t1": "treatment2", "_y": "effect", "_stderr": "effect_se"}
"""The pairs of Stata's `network`, whose effect is of the second treatment against the first."""

BOOKKEEPING = re.compile(r"\..*|incr\d|.*\.orig\d*|Unnamed: \d+|#")
"""Columns that R, pandas or BUGS add for themselves."""


class Match(NamedTuple):
    role: str
    rank: int


def name_key(name: str) -> str:
    """Only the letters and digits of a name count, and "%", which makes it another quantity."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"95 ?%?|(8[05]|9[09]|97\.5) ?%|[^\w%]|_", "", folded)


MATCHES = {
    name_key(name): Match(role, rank)
    for role, names in NAMES.items()
    for rank, tier in enumerate(names.split(";"))
    for name in tier.split(",")
}


def is_pairwise(names: Iterable[str]) -> bool:
    return {"studlab", "treat1", "treat2", "TE", "seTE"} <= set(names)


def split_number(name: str) -> tuple[str, str]:
    """A name's stem and the number of its arm: "n" and "2", or "n" and ""."""
    stem = name.rstrip("0123456789")
    return stem, name[len(stem) :]


def match(name: str) -> Match | None:
    """The role that a column of this name has, such as "events" or "events2"."""
    if BOOKKEEPING.fullmatch(name):
        return None
    if name in OF_STATA:
        return Match(OF_STATA[name], 0)
    key = name_key(name)
    stem, number = (
        (key[:-1], key[-1]) if re.fullmatch(r"(q[13]|p[27]5)\d", key) else split_number(key)
    )
    if number and stem in MATCHES and MATCHES[stem].role in NUMBERED and len(number) < 3:
        return Match(MATCHES[stem].role + str(int(number)), MATCHES[stem].rank)
    return MATCHES.get(key)


def measure_in(name: str) -> str | None:
    """The measure that a column's name states, as "HR" and "se log HR" do."""
    key = name_key(name)
    stated = re.fullmatch(r"(?:se)?(?:log|ln)?(or|rr|hr|irr|rom|md|smd|rd)", key)
    return stated[1].upper() if stated else SPELT_OUT.get(key)


def numbered(stem: str, names: Iterable[str]) -> dict[str, str]:
    """The names that are `stem` and the number of an arm, by that number."""
    parts = {name: split_number(name_key(name)) for name in names}
    return {
        str(int(number)): name
        for name, (own, number) in parts.items()
        if own == name_key(stem) and 0 < len(number) < 3
    }


def checked_roles(chosen: Mapping[str, str]) -> dict[str, str]:
    """The user's choice of columns, with the roles as they are spelt here."""
    roles = {role.strip().lower().replace("-", "_"): name for role, name in chosen.items()}
    for role in roles:
        if role not in NAMES and split_number(role)[0] not in NUMBERED:
            raise InputError(
                f'There is no role "{role}". The roles are {listing(NAMES)}. Where a row holds '
                "several arms, add the arm's number, as in events2."
            )
    return roles
