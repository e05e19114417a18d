"""Numbers that no arm can have, or that are unlikely to be what their column says."""

import numpy as np
import pandas as pd

from nmaplug.nma.methods import are_rare
from nmaplug.readers.findings import Findings
from nmaplug.spec.words import how

BINARY = ("OR", "RR", "RD")
MARKERS = (999, 9999, 99999)


def check_ranges(arms: pd.DataFrame, measure: str, findings: Findings) -> None:
    """Refuse numbers that no arm can have."""
    least_n = 2 if "sd" in arms or measure == "SMD" else 1
    events, n, mean, sd, se, time = (
        arms[role].to_numpy(np.float64) if role in arms else np.full(len(arms), np.nan)
        for role in ("events", "n", "mean", "sd", "se", "time")
    )
    unknown = "Correct it or, if it is not known, leave the cell empty."
    marked = "These numbers look like markers of missing values"
    by_name = f"Name the marker, as in {how(missing=['999'])}."
    faults = [
        (events < 0, "events", "{events:g} cannot be a number of events", unknown),
        (n < least_n, "n", "{n:g} cannot be the size of an arm", unknown),
        (sd <= 0, "sd", "{sd:g} cannot be a standard deviation", unknown),
        (se <= 0, "se", "{se:g} cannot be a standard error", unknown),
        (time <= 0, "time", "{time:g} cannot be the time at risk", unknown),
        (np.isin([events, n], MARKERS).all(axis=0), "events", marked, by_name),
        (np.isin([mean, sd], MARKERS).all(axis=0), "mean", marked, by_name),
        (
            (events > n) & (n >= 1) & (measure in (*BINARY, "HR")),
            "events",
            "{events:g} events in an arm of {n:g}",
            "Is this a mean or a percentage, or are the columns swapped?",
        ),
    ]
    for wrong, role, fault, remedy in faults:
        if wrong.any():
            findings.refuse(arms[wrong], role, fault.format_map, remedy)


def check_outcome(arms: pd.DataFrame, measure: str, findings: Findings) -> None:
    counts = np.column_stack([arms.get(role, np.zeros(len(arms))) for role in ("events", "n")])
    findings.note_all(
        "caution",
        "Counts that are not whole numbers are used as they are. Check that they are not means "
        "or percentages",
        findings.located(arms[(counts % 1 > 0).any(axis=1)]),
    )
    if measure in BINARY and (counts[:, 0] % 1 > 0).any() and arms["events"].max() <= 1:
        name = findings.column("events", arm := arms["arm"].iloc[0])
        message = f"These are proportions. Say so, as in {how(columns={'proportion' + arm: name})}."
        findings.problem(message, column=name)
    if measure == "HR" and are_rare(arms, "IRR"):
        findings.problem(
            "Events are so rare that hazard ratios from these counts would be biased. Use "
            f"{how(measure='IRR')}, which is then the same quantity, and has a method for rare "
            "events."
        )
    if measure == "IRR" and "n" in arms:
        kinds = arms.groupby("study")[["time", "n"]].nunique()
        if (kinds["time"] == 1).all() and (kinds["n"] > 1).any():
            name = findings.column("time", arm := arms["arm"].iloc[0])
            message = (
                "Arms of different sizes all have the same time, so this looks like the length of "
                f"follow-up. If it is, use {how(columns={'follow_up' + arm: name, 'time': ''})}. "
                "If it is each arm's person-time, set the sizes aside with "
                f"{how(columns={'n': ''})}."
            )
            findings.problem(message, column=name)


def check_signs(arms: pd.DataFrame, findings: Findings) -> None:
    has_positive = (arms["mean"] > 0).groupby(arms["study"]).transform("any")
    findings.refuse(
        arms[(arms["mean"] == 0) | ((arms["mean"] < 0) & has_positive)],
        "mean",
        lambda row: f"A ratio of means needs means of one sign, but this one is {row['mean']:g}",
        "Use MD or SMD.",
    )
    text = "With negative means, a ratio above 1 is the lower mean. Check the direction in"
    findings.note_all("caution", text, findings.sound(arms[arms["mean"] < 0])["study"])
