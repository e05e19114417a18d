"""A whole ranking analysis, from a fitted network and a criterion."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from nmaplug.certainty.assessment import assess_certainty
from nmaplug.core.errors import InputError
from nmaplug.core.result import Note
from nmaplug.core.trials import Trials
from nmaplug.nma.fit import Fitted
from nmaplug.nma.network import analyse_network, resolved
from nmaplug.ranking.abilities import hierarchy_of
from nmaplug.ranking.at_values import hierarchies_at
from nmaplug.ranking.criterion import Criterion, RangeRule
from nmaplug.ranking.existence import EXISTS, obstacle
from nmaplug.ranking.fragility import assess_fragility
from nmaplug.ranking.mcid_path import MOST_ROWS, trace_path
from nmaplug.ranking.outcomes import TIE
from nmaplug.ranking.preferences import Preferences, preferences_from
from nmaplug.ranking.result import Ranking
from nmaplug.ranking.uncertainty import LEAST_PENALTY, ability_draws, assess_uncertainty
from nmaplug.spec.options import RankSettings


def with_criterion(settings: RankSettings, criterion: Criterion, trials: Trials) -> RankSettings:
    """The settings that a ranking records. This checks them against the data, and is quick."""
    if 0 < settings.pseudo < LEAST_PENALTY:
        raise InputError(f"pseudo must be 0, or {LEAST_PENALTY:g} or more, not {settings.pseudo}.")
    limits, measure = criterion.limits(trials.measure), trials.measure
    mcid, roe = None, criterion.roe
    if criterion.mcid is not None and limits is not None:
        roe = float(measure.to_natural(limits[0])), float(measure.to_natural(limits[1]))
        mcid = criterion.mcid if criterion.mcid >= measure.null else roe[1]
        _check_plausible(mcid, trials)
    rule = criterion.for_evidence(settings.evidence, measure).name
    return resolved(settings, trials).replace(
        better=criterion.better, mcid=mcid, roe=roe, rule=rule
    )


def analyse_ranking(
    trials: Trials,
    fitted: Fitted,
    criterion: Criterion,
    settings: RankSettings,
    entries: pd.DataFrame,
) -> Ranking:
    """`entries` are the authors' judgements of certainty, from `checked_entries`."""
    settings, measure, fit = with_criterion(settings, criterion, trials), trials.measure, fitted.fit
    network = analyse_network(trials, fitted, settings, limits := criterion.limits(measure))
    preferences = {
        kind: preferences_from(
            trials,
            fit,
            kind,
            criterion.for_evidence(kind, measure),
            settings.multiarm,
            settings.pseudo,
        )
        for kind in ("network", "study")
    }
    exists = {kind: own.fit.status[0] == EXISTS for kind, own in preferences.items()}
    draws = ability_draws(preferences["network"], settings.seed) if exists["network"] else None
    hierarchies = {
        "network": hierarchy_of(preferences["network"], network.reference, draws, fit.level),
        "study": hierarchy_of(preferences["study"], network.reference),
    }
    main, hierarchy = preferences[settings.evidence], hierarchies.pop(settings.evidence)
    notes = [*criterion.notes(measure), *_cautions(main, settings)]

    path = fragility = uncertainty = at_values = None
    if settings.robustness and isinstance(main.rule, RangeRule):
        path = trace_path(main, main.rule, measure)
        if path is None:
            text = f"The MCID path is left out, as its table would exceed {MOST_ROWS:,} rows."
            notes.append(Note("caution", text))
    if settings.robustness and exists[settings.evidence]:
        if draws is None or settings.evidence == "study":
            draws = ability_draws(main, settings.seed)
        uncertainty = assess_uncertainty(main, draws, fit.rank_limits(settings.better))
        fragility = assess_fragility(main, network)
    if network.regression:
        rule = preferences["network"].rule
        at_values = hierarchies_at(network, network.regression, rule, settings.pseudo)
    file = settings.judgements and Path(settings.judgements).name
    return Ranking(
        settings=settings.replace(**fitted.options, judgements=file),
        **network.parts,
        hierarchy=replace(hierarchy, notes=tuple(notes)),
        other_hierarchy=hierarchies.popitem()[1],
        mcid_path=path,
        fragility=fragility,
        uncertainty=uncertainty,
        hierarchies_at=at_values,
        certainty=assess_certainty(network, settings, limits, entries)
        if settings.certainty and limits
        else None,
    )


def _check_plausible(mcid: float, trials: Trials) -> None:
    """Refuse a ratio that can only be a percentage."""
    if trials.measure.is_ratio and mcid >= 10 and math.log(mcid) > abs(trials.coded.effect).max():
        raise InputError(
            f"An MCID of {mcid:g} is beyond every study's {trials.measure.name}, and looks like a "
            f"percentage. For {mcid:g}% more, give {1 + mcid / 100:g}."
        )


def _cautions(preferences: Preferences, settings: RankSettings) -> Iterator[Note]:
    outcome, rule, effect = preferences.outcome, preferences.rule, preferences.effect
    if isinstance(rule, RangeRule):
        advice = "Check that it is on the scale, and in the units, of the effect measure."
        if ((rule.low <= effect) & (effect <= rule.high)).all():
            yield Note("caution", f"The range of equivalence holds every estimate. {advice}")
        if 0 < rule.high - rule.low < preferences.se.min() / 20:
            text = "The range of equivalence is far narrower than any standard error."
            yield Note("caution", f"{text} {advice}")
    if settings.roe is None:
        yield Note("caution", "With no MCID or range, there is no MCID-adjusted P-score.")
    if (outcome == TIE).all():
        return
    if (outcome != TIE).all():
        yield Note("caution", "No comparison is a tie, so ν = 0: the Bradley-Terry model.")
    infinite = obstacle(preferences.pairs, outcome, preferences.treatments, penalised=False)
    if infinite and settings.pseudo > 0:
        yield Note("caution", f"{infinite} The penalty decides the scale of the abilities.")
