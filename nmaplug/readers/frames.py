"""The data frames in Stata's and R's files."""

import io
import warnings

import pandas as pd

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.readers.limits import require_within
from nmaplug.readers.rds import RValue, read_rds
from nmaplug.readers.workbook import named, only_one


class NetmetaFitError(InputError):
    """The file holds a fitted network, and no table."""


def stata_frame(content: bytes, source: str) -> pd.DataFrame:
    """With value labels in place of their codes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(io.BytesIO(content), order_categoricals=False)
    except Exception as error:  # On damaged bytes, the parser fails in many ways.
        message = f"The Stata file cannot be read ({str(error).strip()[:100]}). Export it as CSV."
        raise InputError(Problem(message, source)) from None
    # Stata's default precision would turn 0.8 into 0.800000012.
    short = frame.select_dtypes("float32")
    return frame.assign(**{str(name): short[name].astype(str).astype(float) for name in short})


def r_frames(content: bytes, source: str) -> dict[str, RValue]:
    """By name: those of `save()` or of a list, or under "" the one of `saveRDS()`."""
    saved = read_rds(content, source, "Save the data frame alone, or as CSV.")
    if not {"netmeta", "netmetabin"}.isdisjoint(saved.classes):
        raise NetmetaFitError(Problem("This is a fit from netmeta, and not a table.", source))
    parts = {"": saved} if saved.classes else saved.parts
    if frames := {name: part for name, part in parts.items() if "data.frame" in part.classes}:
        return frames
    found = listing(saved.classes[:1] or parts, most=10) or "an object with no class"
    raise InputError(Problem(f"Expected a data frame, but found: {found}.", source))


def r_frame(content: bytes, sheet: str | None, source: str) -> tuple[pd.DataFrame, str | None]:
    """The chosen data frame or the only one, and its name."""
    frames = r_frames(content, source)
    is_open = sheet is None or "" in frames
    name = only_one([*frames], source) if is_open else named(str(sheet), frames, source)
    saved = frames[name]
    rows = max((len(p.vector or ()) for p in saved.parts.values() if not p.is_matrix), default=0)
    require_within("cells", rows * len(saved.parts), source)
    frame = saved.frame(rows)
    if "sm" in saved.attributes and "measure" not in frame:  # what pairwise() computed
        frame = frame.assign(measure=next(iter(saved.attributes["sm"].vector or ()), None))
    return frame, name or None
