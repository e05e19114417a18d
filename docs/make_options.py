"""Run this to write options.md from the declarations in `nmaplug.spec.options`."""

from pathlib import Path

from nmaplug.spec import options as spec
from nmaplug.spec.base import options_of
from nmaplug.spec.words import toml

PAGE = Path(__file__).with_name("options.md")
OPENING = """\
<!-- Written by make_options.py. -->
# Options

An option's name is its Python keyword, its R argument and its key in the [review file](review.md).
A flag that takes one item of a list or a table is repeated for each, and `A,B` is a list with
commas. An unknown name is an error.
"""
SECTIONS = {
    spec.Reading: (
        "Reading any sheet",
        "Every command that reads a sheet; `read_trials`, `read_accuracy`.",
    ),
    spec.TrialReading: ("Reading trials", "`check`, `init`, `network` and `rank`; `read_trials`."),
    spec.NetworkSettings: (
        "The network",
        "`network` and `rank`; `fit_network`, `from_netmeta` and `rank`. In Python, `rank` fits\n"
        "trials natively unless `engine` is given, and takes `better` in its `Criterion`.",
    ),
    spec.RankSettings: (
        "The hierarchy and certainty",
        "`rank`. In Python, `mcid`, `roe` and `rule` go in the `Criterion`, where `rule` may be a\n"
        "function.",
    ),
    spec.TreeSettings: ("Subgroups", "`rank`; `partition`."),
    spec.AccuracySettings: (
        "Diagnostic accuracy",
        "`dta`; `fit_dta`, where `prior` may be your own `Priors`.",
    ),
    spec.ReportSettings: ("The appendix", "`report`; `write_report`."),
}


def row(option):
    if isinstance(option.default, bool):
        flag = f"--{'no-' * option.default}{option.flag}"
    else:
        flag = f"--{option.flag} {option.metavar or ('WORD' if str in option.shapes else 'NUMBER')}"
    choices = ", ".join(f"`{choice}`" for choice in option.choices)
    meaning = f"{option.help} One of {choices}." if choices else option.help
    default = "" if option.default in (None, (), {}) else f"`{toml(option.default)}`"
    return f"| `{option.name}` | `{flag}` | {default} | {meaning} |"


def page():
    parts = [OPENING]
    for group, (heading, users) in SECTIONS.items():
        inherited = options_of(group.__base__)
        rows = [row(option) for name, option in options_of(group).items() if name not in inherited]
        table = ["| Name | Flag | Default | Meaning |", "|---|---|---|---|", *rows]
        parts.append("\n".join([f"## {heading}", "", users, "", *table, ""]))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
