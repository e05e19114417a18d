"""The data sets that the checks use."""

import os
import sys
from pathlib import Path

from nmaplug.core.accuracy import AccuracyData
from nmaplug.data import read_accuracy

ROOT = Path(__file__).resolve().parents[2]
DIRECTIONS = {
    "mmse_moca": "below",
    "dta_large": "below",
    "feno": "above",
    "iqcode": "above",
    "hpv": None,
    "mada_auditc": None,
    "mada_dementia": None,
}


def data_file(name: str) -> Path:
    """The project's own data sets, and otherwise those in NMAPLUG_DATA_DIR or `files` beside it."""
    public = os.environ.get("NMAPLUG_DATA_DIR", ROOT.parent / "shared" / "data")
    for folder in (
        ROOT / "nmaplug" / "examples",
        ROOT / "tests" / "data",
        Path(public),
        Path(public, "..", "files"),
    ):
        if (file := folder / f"{name}.csv").is_file():
            return file
    sys.exit(f"{name}.csv is missing. Set NMAPLUG_DATA_DIR to the folder that holds it.")


def data_set(name: str) -> AccuracyData:
    return read_accuracy(data_file(name))
