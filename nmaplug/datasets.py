"""Example data, and the data of the ranking paper."""

import os
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from nmaplug.core.errors import DependencyError, require_choice
from nmaplug.core.trials import Trials
from nmaplug.data import read_trials

DATA = Path(__file__).with_name("examples")
EXAMPLES = ("simulated_trials", "mmse_moca")
EXAMPLE_REVIEW = DATA / "example_review.toml"
EXAMPLE_SHEET = DATA / "example_trials.csv"
"""The invented trials that the example review names as its data."""

PUBLISHED_AT = (
    "https://raw.githubusercontent.com/TEvrenoglou/mtrank/"
    "197cfaf6c904a9dbebe069611551403261460ad9/Data/"
)


class Published(NamedTuple):
    file: str
    sha256: str


PUBLISHED = {
    "antidepressants": Published(
        "data_antidepressants.csv",
        "6b6cbcba1ffc6f5a7f8436cc4492b3ec6c5a956682b6024dba3ed51dd58fec8b",
    ),
    "antihypertensives": Published(
        "data_diabetes.csv",
        "ef96056af8d4ec2082f1f4b44a45ffded9235232001165bf00b3c0c6ea259d2e",
    ),
}


def example_path(name: str) -> Path:
    """A file that ships with nmaplug.

    "simulated_trials" is an invented network with a binary outcome of which more is better.
    "mmse_moca" is Table 1 of Owen et al. (2018); a score below the threshold is positive.
    """
    require_choice("The example", name, EXAMPLES)
    return DATA / f"{name}.csv"


def metadat(name: str) -> pd.DataFrame:
    """A data set of R's metadat package, which comes with netmeta."""
    from nmaplug.rbridge.call import call_r

    return pd.DataFrame(call_r("read_metadat", name=name).value)


def published_path(name: str) -> Path:
    """One of the two data sets of Evrenoglou et al. (2024), which its authors distribute.

    It is taken from the folder in `NMAPLUG_DATA_DIR` if that is set. Otherwise it is downloaded
    once and cached. Either way its hash is checked.
    """
    import pooch

    require_choice("The data set", name, PUBLISHED)
    file, digest = PUBLISHED[name]
    remedy = (
        f"Save {PUBLISHED_AT}{file} in a folder, unchanged, and set the environment variable "
        "NMAPLUG_DATA_DIR to that folder."
    )
    if folder := os.environ.get("NMAPLUG_DATA_DIR"):
        path = Path(folder, file)
        if not path.is_file():
            raise DependencyError(
                f"{file} is not in the folder that NMAPLUG_DATA_DIR names. {remedy}"
            )
        if pooch.file_hash(str(path)) != digest:
            raise DependencyError(f"{file} is not the published file: its hash differs. {remedy}")
        return path
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(PUBLISHED_AT + file, digest, file, pooch.os_cache("nmaplug")))
    except ValueError as error:
        raise DependencyError(f"The download of {file} has the wrong hash. {remedy}") from error
    except OSError as error:
        raise DependencyError(f"{file} could not be downloaded. {remedy}") from error


def published_trials(name: str) -> Trials:
    """The "antidepressants" (higher is better) or "antihypertensives" (lower), as odds ratios."""
    return read_trials(published_path(name), measure="OR")
