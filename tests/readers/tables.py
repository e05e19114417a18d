"""Made-up networks in every layout, and small helpers for the readers' tests."""

import zipfile
from itertools import combinations
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd
import pytest

from nmaplug import InputError, read_trials

OUTCOMES = {
    **dict.fromkeys(["OR", "RR", "RD"], ("events", "n")),
    **dict.fromkeys(["MD", "SMD", "ROM"], ("mean", "sd", "n")),
    "IRR": ("events", "time"),
}

BINARY = """\
study,treatment,events,n
Alder,Placebo,20,100
Alder,Axolin,35,100
Birch,Placebo,180,1900
Birch,Bexatide,330,1920
Cedar,Axolin,30,80
Cedar,Bexatide,31,81
"""


def long_table(seed, measure, studies=6, treatments=5):
    """A connected network, with studies of two to four arms and an arm-level covariate."""
    rng = np.random.default_rng(seed)
    rows = []
    for study in range(studies):
        arms = rng.permutation(treatments)[: rng.choice([2, 2, 3, 4])]
        if study < treatments - 1:
            arms = dict.fromkeys([study, study + 1, *arms[2:]])
        for arm in arms:
            n = int(rng.integers(20, 200))
            rows.append(
                {
                    "study": f"Study {study}",
                    "treatment": "ABCDEFGHIJ"[arm],
                    "events": int(rng.integers(1, n)),
                    "mean": round(rng.uniform(8, 12), 2),
                    "sd": round(rng.uniform(2, 4), 2),
                    "n": n,
                    "time": round(rng.uniform(50, 500), 1),
                    "age": round(rng.uniform(30, 70), 1),
                }
            )
    return pd.DataFrame(rows)[["study", "treatment", *OUTCOMES[measure], "age"]]


def side_by_side(long, groups):
    rows = []
    for study, arms in long.groupby("study"):
        for group in groups(arms.drop(columns="study").to_dict("records")):
            cells = {f"{c}{k}": v for k, arm in enumerate(group, 1) for c, v in arm.items()}
            rows.append({"study": study, **cells})
    return pd.DataFrame(rows)


def wide_table(long):
    return side_by_side(long, lambda arms: [arms])


def pair_table(long):
    return side_by_side(long, lambda arms: combinations(arms, 2))


def baseline_table(long):
    """Mean differences against each study's first arm, which has its own error."""
    variance = long["sd"] ** 2 / long["n"]
    is_first = ~long["study"].duplicated()
    shared = variance.groupby(long["study"]).transform("first")
    return long[["study", "treatment", "n", "age"]].assign(
        diff=(long["mean"] - long.groupby("study")["mean"].transform("first")).mask(is_first),
        se=(variance + shared.mask(is_first, 0)) ** 0.5,
    )


def effect_in(trials, study, first, second):
    """The effect of the first treatment against the second, and its error."""
    rows = trials.contrasts.set_index(["study", "treatment1", "treatment2"])
    if (study, first, second) in rows.index:
        return tuple(rows.loc[study, first, second])
    effect, se = rows.loc[study, second, first]
    return -effect, se


def notes(data):
    return "\n".join(map(str, data.notes))


def refusal(data, *arguments, read=read_trials, **options):
    with pytest.raises(InputError) as caught:
        read(data, *arguments, **options)
    return caught.value


def assert_same(first, second, tables=("contrasts", "arms", "covariates"), exact=True):
    assert first.treatments == second.treatments
    for name in tables:
        one, other = getattr(first, name), getattr(second, name)
        pd.testing.assert_frame_equal(one, other, check_exact=exact, **{} if exact else CLOSE)


CLOSE = {"rtol": 1e-10, "atol": 1e-12}
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def sheet_xml(rows, first_line=1):
    def cell(value, place):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{place}" s="0"/>' if value is None else f'<c r="{place}"><v>{value}</v></c>'

    return "".join(
        f'<row r="{line}">'
        + "".join(cell(value, f"{chr(65 + k)}{line}") for k, value in enumerate(row))
        + "</row>"
        for line, row in enumerate(rows, first_line)
    )


def write_workbook(path, sheets, parts=()):
    """The least that is an .xlsx file. `sheets` maps names to the XML of their rows."""
    listed = "".join(f'<sheet name="{n}" sheetId="{k}" r:id="r{k}"/>' for k, n in enumerate(sheets))
    links = "".join(
        f'<Relationship Id="r{k}" Type="{LINKS}/worksheet" Target="worksheets/{k}.xml"/>'
        for k in range(len(sheets))
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}"><sheets>{listed}</sheets></workbook>',
        )
        start = f'<Relationship Id="r" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{start}</Relationships>")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        for k, rows in enumerate(sheets.values()):
            sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'
            book.writestr(f"xl/worksheets/{k}.xml", sheet)
        for name, content in dict(parts).items():
            book.writestr(name, content)
    return path
