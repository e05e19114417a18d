"""Numbers that no arm can have, or that are unlikely to be what their column says."""

import pandas as pd

from nmaplug.nma.methods import are_rare
from nmaplug.readers.findings import Findings
from nmaplug.spec.words import how

BINARY = ("OR", "RR", "RD")
MARKERS = (999, 9999, 99999)


def check_ranges(arms: pd.DataFrame, measure: str, findings: Findings) -> None:
    """Refuse numbers that no arm can have."""
    least_n = 2 if "sd" in arms or measure == "SMD" else 1
    values = arms.reindex(columns=["events", "n", "sd", "se", "time"])
    impossible = {
        "events": (values["events"] < 0, "a number of events"),
        "n": (values["n"] < least_n, "the size of an arm"),
        "sd": (values["sd"] <= 0, "a standard deviation"),
        "se": (values["se"] <= 0, "a standard error"),
        "time": (values["time"] <= 0, "the time at risk"),
    }
    for role, (wrong, what) in impossible.items():
        findings.refuse(
            arms[wrong],
            role,
            f"{{{role}:g}} cannot be {what}".format_map,
            "Correct it or, if it is not known, leave the cell empty.",
        )
    results = arms.reindex(columns=["events", "n", "mean", "sd"])
    findings.refuse(
        arms[
            results.isin(MARKERS)[["events", "n"]].all(axis=1)
            | results.isin(MARKERS)[["mean", "sd"]].all(axis=1)
        ],
        "events" if "events" in arms else "mean",
        "These numbers look like markers of missing values",
        f"Name the marker, as in {how(missing=['999'])}.",
    )
    if measure in (*BINARY, "HR") and "events" in arms and "n" in arms:
        findings.refuse(
            arms[(arms["events"] > arms["n"]) & (arms["n"] >= 1)],
            "events",
            lambda row: f"{row['events']:g} events in an arm of {row['n']:g}",
            "Is this a mean or a percentage, or are the columns swapped?",
        )


def check_outcome(arms: pd.DataFrame, measure: str, findings: Findings) -> None:
    counts = arms[[role for role in ("events", "n") if role in arms]]
    findings.note_all(
        "caution",
        "Counts that are not whole numbers are used as they are. Check that they are not means "
        "or percentages",
        findings.located(arms[(counts % 1 > 0).any(axis=1)]),
    )
    if measure in BINARY and (arms["events"] % 1 > 0).any() and arms["events"].max() <= 1:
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
                "If "
                f"it is each arm's person-time, set the sizes aside with {how(columns={'n': ''})}."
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
