"""The command that repeats an analysis."""

import shlex
from collections.abc import Mapping
from typing import Any

from nmaplug.core.result import Source
from nmaplug.dta.result import AccuracyFit
from nmaplug.nma.network import Network
from nmaplug.ranking.result import Ranking
from nmaplug.review.result import Review
from nmaplug.spec.base import options_of
from nmaplug.spec.options import GROUPS, OF_FIT
from nmaplug.spec.words import option_words


def command_for(result: Network | AccuracyFit | Review) -> str | None:
    """None if a function or an R object was part of the analysis."""
    if isinstance(result, Review):
        return _command("review", result.source, {})
    if isinstance(result, AccuracyFit):
        return _command("dta", result.data.source, result.settings.values() | _directions(result))
    source, values = result.trials.source, result.settings.values()
    if isinstance(result, Ranking):
        values = result.options | (result.tree.settings.values() if result.tree else {})
        values["covariates"] = [c for c in values["covariates"] if c not in values.get("by", ())]
    file = source.name.lower()
    if values.get("rule") == "custom" or file == "netmeta fit" or file.endswith(".json"):
        return None  # Earlier releases got a fit from R as JSON, in a temporary file.
    if file.endswith(".rds") and not source.is_table:
        values = {name: value for name, value in values.items() if name not in OF_FIT}
    verb = "rank" if isinstance(result, Ranking) else "network"
    return _command(verb, source, {"measure": result.trials.measure.code} | values)


def _command(verb: str, source: Source, values: Mapping[str, Any]) -> str:
    """Single values are spelt out even at their defaults, in case those change."""
    name, options = source.name, options_of(*GROUPS)
    file = {"data frame": "data.csv"}.get(name, f"./{name}" if name.startswith("-") else name)
    shown = {k: v for k, v in values.items() if not isinstance(v, tuple) or v != options[k].default}
    return shlex.join(["nmaplug", verb, file, *option_words(source.options | shown)])


def _directions(fit: AccuracyFit) -> dict[str, Any]:
    """Only those that the labels do not give, and as one word if that serves all tests."""
    known = fit.settings.positive if isinstance(fit.settings.positive, dict) else {}
    stated = {test: way for test, way in known.items() if test not in fit.data.signs}
    with_thresholds = fit.tests.dropna(subset="threshold")["test"].nunique()
    is_one = len(stated) == with_thresholds and len(set(stated.values())) == 1
    return {"positive": next(iter(stated.values())) if is_one else stated}
