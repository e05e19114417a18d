"""Writing a document: its editable source, its figures and the formats asked for."""

import hashlib
import itertools
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import jinja2

from nmaplug.core.errors import InputError, NmaplugWarning, require_choice
from nmaplug.core.progress import progress
from nmaplug.plots.fonts import families
from nmaplug.plots.style import IMAGE_OPTIONS, drawn
from nmaplug.report import quarto
from nmaplug.report.document import TEMPLATES, Document
from nmaplug.report.word import reference_document
from nmaplug.report.workbook import workbook
from nmaplug.store.publish import is_users, locked, publishing

SUPPORT = TEMPLATES / "support"


def write_document(
    template: str | Path,
    context: Mapping[str, object],
    stem: Path,
    formats: Sequence[str],
    *,
    title: str,
    authors: Sequence[str] = (),
    reference_doc: Path | None = None,
    fingerprint: str | None = None,
    beside: Mapping[str, bytes] | None = None,
) -> list[Path]:
    """Write `stem.qmd`, its figures and its workbook, and return its renderings in the `formats`.

    A source that the user has edited is never replaced. It is rendered if it was made from the same
    results. If not, a fresh source is written under another name, and that one is rendered.

    Args:
        template: The name of a built-in template, or the Path of any other. `report.document`
            says how to write one.
        context: The template's variables.
        formats: Any of "html", "docx" and "pdf". With none, Quarto is not needed.
        fingerprint: Identifies the results. By default, a hash of the filled template.
        beside: Further files, by name.

    Raises:
        DependencyError: Quarto is missing or failed. The source and the figures are in place.
    """
    for suffix in formats:
        require_choice("A report's format", suffix, quarto.WRITERS)
    if isinstance(template, Path) and not template.is_file():
        raise InputError(f"There is no template {template}.")
    word_styles = reference_document(TEMPLATES / "word", reference_doc)
    folder, slug = stem.parent, _slug(stem.name)
    figures = "figures" if slug == "appendix" else f"figures/{slug}"
    support, tables = f"{slug}.support", workbook_path(stem).name
    stamp = f"{support}/fingerprint.txt"

    document = Document(figures, support, [template.parent] if isinstance(template, Path) else [])
    with progress("Writing the text and the tables"):
        body = _filled(document, template, {"workbook": tables, **context})
    fingerprint = fingerprint or hashlib.sha256(body.encode()).hexdigest()[:16]
    front = {"title": title, "authors": authors, "support": support, "fonts": families()}
    front |= {"fingerprint": fingerprint, "own_references": document.library.own_entries}
    text = f"{document.fill('front.qmd', front)}\n{body.strip()}\n"

    files = {f"{support}/{path.name}": path.read_bytes() for path in SUPPORT.iterdir()}
    files |= {f"{support}/reference.docx": word_styles, stamp: fingerprint.encode()}
    files |= {name: markup.encode() for name, markup in document.fragments.items()}
    files |= beside or {}
    needed = {"png" if suffix == "docx" else "svg" for suffix in formats}
    with progress("Drawing the figures"):
        files |= drawn(document.drawings, sorted(needed))

    with locked(folder):
        source, kept = _source_for(stem, fingerprint), set[str]()
        if not is_users(folder, source.name):
            files[source.name] = text.encode()
        elif (folder / stamp).is_file() and (folder / stamp).read_bytes() == files[stamp]:
            # The edited text describes what is there, whatever template made it.
            described = [*(folder / figures).glob("*.*"), *(folder / support).glob("*.html")]
            described += filter(Path.exists, [folder / tables])
            kept = {path.relative_to(folder).as_posix() for path in described}

        def outdated(name: str) -> bool:
            is_spare = re.fullmatch(rf"{re.escape(stem.name)}\.new-\d+\.qmd", name) is not None
            is_made = name == tables or name.rpartition("/")[0] in (figures, support)
            return is_spare or (is_made and name not in kept)

        def write_the_rest() -> None:
            """What Quarto does not need is made while it works."""
            rest = drawn(document.drawings, sorted(IMAGE_OPTIONS.keys() - needed))
            if document.sheets:
                rest[tables] = workbook(title, list(document.sheets.values()))
            _publish(folder, rest, kept, lambda _: False)

        _publish(folder, files, kept, outdated)
        if formats:
            return quarto.render(source, stem, list(dict.fromkeys(formats)), write_the_rest)
        write_the_rest()
        return []


def _publish(
    folder: Path, files: Mapping[str, bytes], kept: set[str], outdated: Callable[[str], bool]
) -> None:
    with publishing(folder, outdated) as staging:
        for name in files.keys() - kept:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(files[name])


def workbook_path(stem: Path) -> Path:
    return stem.with_name(f"{stem.name}-tables.xlsx")


def _filled(document: Document, template: str | Path, context: Mapping[str, object]) -> str:
    if isinstance(template, str):
        return document.source(template, context)
    try:
        return document.source(template.name, context)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.message}") from error
    except (jinja2.TemplateError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"The template {template} failed: {error!r}") from error


def _source_for(stem: Path, fingerprint: str) -> Path:
    """The first source that is free, is nmaplug's own, or is the user's for these results."""
    folder, stale = stem.parent, []
    for attempt in itertools.count():
        source = folder / (f"{stem.name}.new-{attempt}.qmd" if attempt else f"{stem.name}.qmd")
        edited = is_users(folder, source.name)
        if not edited or (source.is_file() and fingerprint.encode() in source.read_bytes()):
            break
        stale.append(source)
    messages = [
        f"{path} is your own text, and was not made from these results. It is left as it is, and "
        f"{source.name} is rendered instead. Carry your changes over to that file."
        for path in stale
    ]
    if edited:
        messages.append(
            f"You have edited {source}, so your version is rendered, with the title, authors and "
            "outcome names that it holds. Rename it to get a fresh one."
        )
    for message in messages:
        warnings.warn(message, NmaplugWarning, stacklevel=2)
    return source


def _slug(name: str) -> str:
    """A name that is safe in a path within the source, and that differs for different names."""
    plain = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
    return name if plain == name else f"{plain or 'report'}-{digest}"
