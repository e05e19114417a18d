"""How much evidence a network holds, and how its studies differ between comparisons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmaplug.core.parts import Part
from nmaplug.core.trials import PAIR, Trials, alphabetical

FEW_COVARIATES = 6
"""A file with more covariates than this holds stray columns, so only named ones are described."""

FEW_LEVELS = 8
"""Text with more values than this is a remark or an identifier, unless the user names it."""

GRADES = ("low", "some", "unclear", "moderate", "medium", "high", "serious", "critical")


@dataclass(frozen=True, eq=False)
class Description(Part):
    """Counts and covariates. `participants` and `events` are missing unless every arm gives them.

    Attributes:
        treatments: `treatment, studies, participants, events`, in the stated order.
        comparisons: `treatment1, treatment2, studies, participants, events`, for each pair that
            was compared directly. Participants and events are those of the two arms.
        numeric: `covariate, treatment1, treatment2, studies, missing, median, lowest, highest`.
            `studies` counts those with a value.
        categorical: `covariate, treatment1, treatment2, level, studies`. `level` is missing for
            the studies that do not report the covariate.
        levels: `covariate, level, studies`: the same over all studies, levels in their order.
        covariates: The names of the covariates described, the risk of bias first.
    """

    treatments: pd.DataFrame
    comparisons: pd.DataFrame
    numeric: pd.DataFrame
    categorical: pd.DataFrame
    levels: pd.DataFrame
    covariates: tuple[str, ...]


def describe(trials: Trials, also: Sequence[str] = ()) -> Description:
    """Describe a network, with the risk of bias, the covariates in `also` and, if few, the rest."""
    chosen = _chosen_covariates(trials, also)
    coded, labels = trials.coded, np.array(trials.treatments, dtype=object)
    pairs, pair_of_row = np.unique(coded.first * len(labels) + coded.second, return_inverse=True)
    first, second = np.divmod(pairs, len(labels))
    names = pd.DataFrame({"treatment1": labels[first], "treatment2": labels[second]}, dtype="str")

    # An arm is a study and a treatment. Each contrast has two, and arms recur in multi-arm studies.
    sides = coded.study * len(labels) + np.stack([coded.first, coded.second])
    arms, arm_of_side = np.unique(sides, return_inverse=True)
    by_treatment = pd.DataFrame({"treatment": trials.treatments})
    by_treatment["studies"] = np.bincount(arms % len(labels), minlength=len(labels))
    by_comparison = names.assign(studies=np.bincount(pair_of_row))
    for total, column in (("participants", "n"), ("events", "events")):
        sizes = _arm_column(trials, column).reindex(arms).to_numpy(np.float64)
        by_treatment[total] = np.bincount(arms % len(labels), sizes, len(labels))
        by_comparison[total] = np.bincount(pair_of_row, sizes[arm_of_side].sum(axis=0))

    numeric, categorical, levels = [], [], []
    for name in chosen:
        values = trials.covariates[name]
        if pd.api.types.is_numeric_dtype(values) and name != trials.risk_of_bias:
            groups = values.iloc[coded.study].groupby(pair_of_row)
            spread = groups.agg(studies="count", median="median", lowest="min", highest="max")
            missing = by_comparison["studies"] - spread["studies"]
            numeric.append(names.join(spread).assign(covariate=name, missing=missing))
        else:
            level, words = coded_levels(values)
            cells, studies = np.unique(
                pair_of_row * len(words) + level[coded.study], return_counts=True
            )
            pair, code = np.divmod(cells, len(words))
            rows = names.iloc[pair].assign(covariate=name, level=words[code], studies=studies)
            categorical.append(rows)
            code, studies = np.unique(level, return_counts=True)
            levels.append(
                pd.DataFrame({"covariate": name, "level": words[code], "studies": studies})
            )

    text, count = dict.fromkeys(["covariate", *PAIR], "str"), {"studies": "int64"}
    spreads = {"missing": "int64"} | dict.fromkeys(["median", "lowest", "highest"], "float64")
    return Description(
        treatments=by_treatment,
        comparisons=by_comparison,
        numeric=_stacked(numeric, text | count | spreads),
        categorical=_stacked(categorical, text | {"level": "str"} | count),
        levels=_stacked(levels, {"covariate": "str", "level": "str"} | count),
        covariates=chosen,
    )


def as_words(values: pd.Series) -> pd.Series:
    """A covariate as text, with whole numbers written as such. Missing values stay missing."""
    if pd.api.types.is_numeric_dtype(values):
        values = values.map("{:.10g}".format, na_action="ignore")
    return values.astype("str")


def _chosen_covariates(trials: Trials, also: Sequence[str]) -> tuple[str, ...]:
    table = trials.covariates.drop(columns="study")
    chosen = [trials.risk_of_bias] if trials.risk_of_bias else []
    chosen += map(trials.covariate_named, also)
    if len(table.columns) <= FEW_COVARIATES:
        chosen += [
            str(name)
            for name, values in table.items()
            if values.notna().any()
            and (pd.api.types.is_numeric_dtype(values) or values.nunique() <= FEW_LEVELS)
        ]
    return tuple(dict.fromkeys(chosen))


def _arm_column(trials: Trials, column: str) -> pd.Series:
    """A column of the arms, indexed by study × the number of treatments + treatment."""
    if column not in trials.arms:
        return pd.Series(dtype="float64")
    study = pd.Index(trials.studies).get_indexer(pd.Index(trials.arms["study"]))
    treatment = pd.Index(trials.treatments).get_indexer(pd.Index(trials.arms["treatment"]))
    index = study * len(trials.treatments) + treatment
    sizes = pd.Series(trials.arms[column].to_numpy(np.float64, na_value=np.nan), index)
    return sizes[(study >= 0) & (treatment >= 0)]


def coded_levels(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each study's level as a code, and the levels in order. The last stands for missing."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        order = pd.Series(values.cat.categories)
    elif pd.api.types.is_numeric_dtype(values):
        order = values.dropna().drop_duplicates().sort_values()
    else:
        order = pd.Series(sorted(alphabetical(values.dropna()), key=_grade))
    codes = pd.Index(order).get_indexer(pd.Index(values))
    return np.where(codes < 0, len(order), codes), np.array([*as_words(order), None], dtype=object)


def _grade(level: str) -> int:
    """Puts "low" before "high", and leaves other words in their order."""
    first_word = level.casefold().partition(" ")[0]
    return GRADES.index(first_word) if first_word in GRADES else len(GRADES)


def _stacked(parts: list[pd.DataFrame], types: dict[str, str]) -> pd.DataFrame:
    rows = pd.concat(parts, ignore_index=True) if parts else dict.fromkeys(types, ())
    return pd.DataFrame({name: pd.Series(rows[name], dtype=kind) for name, kind in types.items()})
