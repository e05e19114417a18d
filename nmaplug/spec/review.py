"""The review file: which analyses it asks for, with which options."""

import hashlib
import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from nmaplug.core.errors import InputError, Problem, listing
from nmaplug.core.result import Source
from nmaplug.spec.accuracy import AccuracySettings
from nmaplug.spec.base import Names, Option, Settings, options_of, unknown
from nmaplug.spec.conditions import Condition
from nmaplug.spec.options import RankSettings, Reading, ReportSettings, TreeSettings, TrialReading

MAIN = "main"
MOST_BYTES = 1_000_000
MOST_ANALYSES = 1_000


class Input(Settings, frozen=True):
    data: Annotated[str | None, Option("The sheet, relative to the review file.")] = None


class Weighting(Settings, frozen=True):
    weight: Annotated[
        float | None,
        Option("How much an outcome counts in the overall hierarchy.", within=(0, math.inf)),
    ] = None


class Heading(Settings, frozen=True):
    name: Annotated[str | None, Option("What the section is called in every output.")] = None


class Scope(Heading, frozen=True):
    outcomes: Annotated[Names, Option("The sections that a sensitivity analysis is for.")] = ()


OPTIONS = {
    "outcome": options_of(Input, TrialReading, RankSettings, TreeSettings, Weighting),
    "accuracy": options_of(Input, Reading, AccuracySettings),
}
ANY = {**OPTIONS["outcome"], **OPTIONS["accuracy"]}
KEYS: dict[str, Mapping[str, Option]] = {
    "": {**ANY, **{key: options_of(ReportSettings)[key] for key in ("title", "authors")}},
    **{kind: {**options, **options_of(Heading)} for kind, options in OPTIONS.items()},
    "sensitivity": {**ANY, **options_of(Scope)},
}
KEPT_FROM_MAIN = ("better", "reference", "positive", "weight")
OF_MAIN_ALONE = "judgements"
CRITERIA = ("mcid", "roe")


@dataclass
class Section:
    """The top of the file or one of its sections.

    Attributes:
        values: Those that are sound.
        in_doubt: The keys whose values are not, and those that misspelt keys may have meant.
    """

    kind: str
    place: str
    name: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    in_doubt: set[str] = field(default_factory=set)


class Request(NamedTuple):
    """One analysis. Its `layers` run from the top of the file to the most specific section."""

    kind: str
    layers: tuple[Section, ...]

    @property
    def name(self) -> str:
        return MAIN if self.is_main else self.layers[-1].name

    @property
    def is_main(self) -> bool:
        return self.layers[-1].kind != "sensitivity"

    @property
    def place(self) -> str:
        return " for ".join(layer.place for layer in self.layers[:0:-1])

    @property
    def in_doubt(self) -> set[str]:
        return {key for layer in self.layers for key in layer.in_doubt}

    @property
    def changes(self) -> dict[str, Any]:
        """What a sensitivity analysis sets. Of a sheet's path, results keep only the name."""
        own = {} if self.is_main else self.layers[-1].values
        own = own | {"data": Path(own["data"]).name} if "data" in own else own
        return {key: value for key, value in own.items() if key in OPTIONS[self.kind]}

    @property
    def values(self) -> dict[str, Any]:
        """Later layers override earlier ones, but tables are merged and conditions add up."""
        merged: dict[str, Any] = {}
        for layer in self.layers:
            if layer.kind == "sensitivity":  # The authors judged the main analysis.
                merged.pop(OF_MAIN_ALONE, None)
            if not layer.values.keys().isdisjoint(CRITERIA):
                merged = {key: value for key, value in merged.items() if key not in CRITERIA}
            for key, value in layer.values.items():
                if isinstance(value, dict) and isinstance(merged.get(key), dict):
                    value = merged[key] | value
                merged[key] = (*merged.get(key, ()), *value) if key == "where" else value
        return {key: value for key, value in merged.items() if key in OPTIONS[self.kind]}

    def origin(self, *keys: str) -> Section | None:
        """The section whose value of one of these keys counts."""
        return next((s for s in self.layers[::-1] if not s.values.keys().isdisjoint(keys)), None)


class ReviewFile:
    """A review file as it was read. Its mistakes gather until `stop_on_faults`.

    The conditions in `where` add to those at its top.

    Attributes:
        requests: For each outcome or diagnostic question, its main analysis and then the others.
    """

    def __init__(self, path: Path, where: Names = ()) -> None:
        self.folder = path.parent
        text, content = _parsed(path)
        options = {"where": list(where)} if where else {}
        self.source = Source(path.name, hashlib.sha256(text.encode()).hexdigest(), options)
        self._faults: dict[tuple[str | None, str], list[str]] = {}

        content = {_spelt(key): value for key, value in content.items()}
        kinds = [kind for kind in KEYS if kind]
        self.top = self._section(
            "", "at the top", {k: content[k] for k in content if k not in kinds}
        )
        self.top.values["where"] = (*self.top.values.get("where", ()), *where)
        sections = {kind: list(self._sections(kind, content.get(kind, []))) for kind in kinds}
        questions = [*sections["outcome"], *sections["accuracy"]]
        self._require_distinct(questions, [])
        self._require_distinct(sections["sensitivity"], [MAIN, "main analysis"])
        if not questions and self.top.in_doubt.isdisjoint(kinds):
            self.fault("", None, "There is nothing to analyse. Add an [[outcome]] or [[accuracy]].")

        self.requests = {q.name: [Request(q.kind, (self.top, q))] for q in questions}
        for section in sections["sensitivity"]:
            for question in self._scope(section, questions):
                request = Request(question.kind, (self.top, question, section))
                self.requests[question.name].append(request)
        if sum(map(len, self.requests.values())) > MOST_ANALYSES:
            raise InputError(
                Problem(f"More than {MOST_ANALYSES:,} analyses, the limit.", path.name)
            )

    def path(self, name: str) -> Path:
        """That of a file which the review file names."""
        return self.folder / Path(name).expanduser()

    def fault(self, place: str, key: str | None, message: str) -> None:
        places = self._faults.setdefault((key, message), [])
        if not any(place == other or place.endswith(f" for {other}") for other in places):
            places.append(place)

    def stop_on_faults(self) -> None:
        problems = []
        for (key, message), places in self._faults.items():
            where = [self.source.name, listing(places, most=4), key and f'key "{key}"']
            problems.append(Problem(message, ", ".join(filter(None, where)), option=key))
        if problems:
            raise InputError(*problems)

    def _sections(self, kind: str, tables: Any) -> Iterator[Section]:
        tables = tables if isinstance(tables, list) else [tables]
        if not all(isinstance(table, dict) for table in tables):
            self.top.in_doubt.add(kind)
            self.fault("at the top", kind, f"Begin each such section with the line [[{kind}]].")
            return
        for number, table in enumerate(tables, 1):
            table = {_spelt(key): value for key, value in table.items()}
            name = "".join(
                c for c in " ".join(str(table.get("name", "")).split()) if c.isprintable()
            )
            section = self._section(
                kind, f"[[{kind}]] " + (f'"{name}"' if name else str(number)), table
            )
            section.name = name or section.place
            if not name and "name" not in section.in_doubt:
                self.fault(section.place, "name", "Give the section a name.")
            yield section

    def _section(self, kind: str, place: str, table: dict[str, Any]) -> Section:
        section, options = Section(kind, place), KEYS[kind]
        for key, value in table.items():
            try:
                if key not in options:
                    raise InputError(_unknown_key(key, section))
                if kind == "sensitivity" and key in KEPT_FROM_MAIN:
                    raise InputError(f"A sensitivity analysis keeps the main analysis's {key}.")
                if kind == "sensitivity" and key == OF_MAIN_ALONE:
                    raise InputError("The authors' judgements are for the main analysis alone.")
                checked = options[key].checked(value)
                for condition in checked if key == "where" else ():
                    Condition.parse(condition)
                section.values[key] = checked
            except InputError as error:
                section.in_doubt.add(key)
                self.fault(place, key, str(error))
        return section

    def _require_distinct(self, sections: list[Section], taken: list[str]) -> None:
        for section in sections:
            if section.name.casefold() in taken:
                self.fault(section.place, "name", "This name is taken. Choose another.")
                section.name += f" ({len(taken)})"
            taken.append(section.name.casefold())

    def _scope(self, section: Section, questions: list[Section]) -> list[Section]:
        """Those that a sensitivity analysis names; else the outcomes, if it is not for tests."""
        keys = section.values.keys() & ANY.keys()
        by_name = {question.name.casefold(): question for question in questions}
        wanted = [" ".join(name.split()) for name in section.values.get("outcomes", ())]
        for name in wanted:
            if name.casefold() not in by_name:
                names = [question.name for question in questions]
                self.fault(section.place, "outcomes", unknown("outcome", name, names))
        if wanted:
            scope = [q for name, q in by_name.items() if name in map(str.casefold, wanted)]
        else:
            is_for_tests = not keys <= OPTIONS["outcome"].keys()
            scope = [q for q in questions if q.kind == ("accuracy" if is_for_tests else "outcome")]
            scope = scope or questions
        if not keys and not section.in_doubt:
            self.fault(section.place, None, "It changes nothing. Give it a key, such as where.")
        for key in sorted(keys):
            if unfit := [question.place for question in scope if key not in OPTIONS[question.kind]]:
                text = f"This is no option of {listing(unfit)}. Say which it is for, in outcomes."
                self.fault(section.place, key, text)
        return scope


def _spelt(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def _unknown_key(key: str, section: Section) -> str:
    known = [*KEYS[section.kind], *(kind for kind in KEYS if kind and not section.kind)]
    if section.kind and key in KEYS[""]:
        home = (
            "at the top, above the first section"
            if key not in ANY
            else "in another kind of section"
        )
        return f"[[{section.kind}]] has no such key. It belongs {home}."
    section.in_doubt.update(get_close_matches(key, known, n=1))
    return unknown("key", key, known)


def _parsed(path: Path) -> tuple[str, dict[str, Any]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
        if len(text) <= MOST_BYTES:
            return text, tomllib.loads(text)
        message = "A review file is at most 1 MB. Is this the sheet? nmaplug init drafts the file."
    except OSError as error:
        message = f"The file cannot be opened: {error.strerror}."
    except UnicodeDecodeError:
        message = "This is not text in UTF-8. Save it so, or draft a review file with nmaplug init."
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        message = (
            f"This is not TOML: {error}. Write each key once in its section, as key = value. Text "
            'needs straight "quotation marks", a number a decimal point, and a path / for \\.'
        )
    raise InputError(Problem(message, str(path)))
