"""The migration from format version 1, whose manifest mirrored the result's classes of the time.

Its tables are those of version 2, under the same names, so only the manifest is rewritten.
"""

import base64
import hashlib
from collections.abc import Iterator
from typing import Any

import pandas as pd

from nmaplug.spec.accuracy import SIGNS, Priors
from nmaplug.store.manifest import Manifest

DICTIONARIES = ("versions", "options", "levels", "signs")
"""The values that were dictionaries. Every other JSON object was a class."""

ACCURACY_PARTS = {
    "observations": "tests observed links",
    "sample": "sampling converged diagnostics draws",
    "summaries": "accuracy predictions regions ranks differences indices variance",
    "decisions": "per_1000 net_benefit",
    "refits": "fits companions",
}


def migrated(manifest: Manifest, files: dict[str, Any]) -> Manifest:
    """The manifest of version 2. `files` are the folder's tables and arrays, by their paths."""
    old, settings = manifest["result"], manifest["settings"]
    if manifest["kind"] == "ranking":
        fields = [settings, *old.values()]
        settings, parts = _ranking(old, settings)
    else:
        data, *others = old.values()
        fields = [data, settings, *others]
        settings, parts = _accuracy(old, settings)
    contents = _contents([*fields, {"versions": manifest["versions"]}], files)
    return manifest | {
        "settings": settings,
        "result": {kind: {"version": 1, **part} for kind, part in parts.items() if part},
        "identity": base64.b64encode(b"\0".join(contents)),
    }


def _ranking(old: Manifest, settings: Manifest) -> tuple[Manifest, Manifest]:
    network = old["network"]
    same = "network description consistency other_hierarchy mcid_path fragility uncertainty tree"
    parts = {kind: old[kind] for kind in same.split()} | {
        "trials": network["trials"],
        "scores": {"metrics": old["metrics"], "effect_ranks": old["effect_ranks"]},
        "hierarchy": old["hierarchy"] | {"notes": old["remarks"]},
    }
    return settings | {
        "method": "iv",
        "engine": network["engine"],
        "estimator": network["heterogeneity"]["estimator"],
        "covariates": old["description"]["covariates"],
        "robustness": bool(old["mcid_path"] or old["fragility"]),
    }, parts


def _accuracy(old: Manifest, settings: Manifest) -> tuple[Manifest, Manifest]:
    parts = {kind: {n: old[n] for n in names.split()} for kind, names in ACCURACY_PARTS.items()}
    parts["sample"]["notes"] = old["remarks"]
    sampling = old["sampling"]  # With its priors fixed, a fit is repeated under the same model.
    words = {sign: word for word, sign in SIGNS.items()}
    return settings | {
        **Priors(
            settings["priors"]["logit_mean"], sampling["logit_sd"], sampling["sd_max"]
        ).options,
        "model": "thresholds",
        "positive": {test: words[sign] for test, sign in settings["signs"].items()},
        "prevalence": settings["prevalences"],
        "miss_weight": settings["miss_weights"],
    }, parts | {"data": old["data"]}


def _contents(value: Any, files: dict[str, Any], is_dictionary: bool = False) -> Iterator[bytes]:
    """What version 1 hashed to tie an appendix to its results, so that an edited one still fits."""
    if isinstance(value, dict) and is_dictionary:
        yield from _contents(sorted(value.items()), {}, True)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _contents(item, files, key in DICTIONARIES)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _contents(item, files, is_dictionary)
    elif not (isinstance(value, str) and value in files):
        yield str(value).encode(errors="replace")
    elif isinstance(files[value], pd.DataFrame):
        yield pd.util.hash_pandas_object(files[value], index=False).to_numpy().tobytes()
    else:
        yield hashlib.sha256(files[value].tobytes()).digest()
