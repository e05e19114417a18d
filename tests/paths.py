from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests" / "data"
CASES = DATA / "cases"
SHEETS = DATA / "sheets"
REFERENCE = DATA / "reference"
SHARED = ROOT.parent / "shared"
"""Other people's public data, which are not part of this repository."""
