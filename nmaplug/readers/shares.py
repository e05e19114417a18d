"""Proportions, which people also write as percentages."""

import numpy as np
import pandas as pd

from nmaplug.readers.cells import each, label_of, last_digit
from nmaplug.readers.names import split_number
from nmaplug.readers.roles import Roles
from nmaplug.spec.words import how


def with_share(
    rows: pd.DataFrame, role: str, is_used: "pd.Series[bool]", roles: Roles
) -> pd.DataFrame:
    """The role's numbers as proportions, and in `{role}_step` the unit of their last digit."""
    findings, (stem, arm), given = roles.findings, split_number(role), rows[role]
    labels = each(label_of, findings.cells(role, rows))
    has_sign = np.array([label.endswith("%") for label in labels])
    is_small = (given > 0) & (given <= 1) & ~has_sign
    in_percent = stem == "percent" or (stem != "proportion" and bool((given[~has_sign] > 1).any()))
    if stem != "percent":
        fault = "This may be a proportion, but others in its column are percentages"
        findings.refuse(
            rows[is_small & is_used & in_percent], role, fault, "Write it with a % sign."
        )
    elif role not in roles.chosen and not (given[~has_sign] > 1).any():
        name = findings.columns[role]
        findings.refuse(
            rows[is_small & is_used],
            role,
            "This may be a percentage or a proportion",
            f"Say which, with {how(columns={role: name})} or "
            f"{how(columns={'proportion' + arm: name})}.",
        )
    whole = np.where(has_sign | in_percent, 100, 1)
    fault = "A share lies between 0 and 100%"
    findings.refuse(
        rows[~(given / whole).fillna(0).between(0, 1) & is_used], role, fault, "Correct it."
    )
    step = np.array(each(lambda label: last_digit(str(label).rstrip("% ")), labels))
    return rows.assign(**{role: (given / whole).clip(0, 1), f"{role}_step": step / whole})
