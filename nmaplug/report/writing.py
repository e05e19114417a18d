"""Writing a document: its editable source, its figures and the formats asked for."""

import hashlib
import itertools
import re
import shutil
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2

from nmaplug.core.errors import InputError, NmaplugWarning, require_choice
from nmaplug.core.progress import progress
from nmaplug.plots.fonts import families
from nmaplug.report import quarto
from nmaplug.report.document import TEMPLATES, Document
from nmaplug.report.word import reference_document
from nmaplug.store.publish import is_users, locked, publishing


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
    """Write `stem.qmd` and its figures, render it in each of the `formats`, and return those files.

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
    support = f"{slug}.support"

    stamp, kept = f"{support}/fingerprint.txt", set[str]()

    def outdated(name: str) -> bool:
        is_spare = re.fullmatch(rf"{re.escape(stem.name)}\.new-\d+\.qmd", name) is not None
        return is_spare or (name.rpartition("/")[0] in (figures, support) and name not in kept)

    with locked(folder):
        with publishing(folder, outdated) as staging, progress("Drawing figures and tables"):
            shutil.copytree(TEMPLATES / "support", staging / support, copy_function=shutil.copyfile)
            (staging / support).chmod(
                staging.stat().st_mode
            )  # The installed folder may be read-only.
            (staging / support / "reference.docx").write_bytes(word_styles)
            for name, content in (beside or {}).items():
                (staging / name).write_bytes(content)
            folders = [template.parent] if isinstance(template, Path) else []
            document = Document(staging, figures, support, folders)
            body = _filled(document, template, context)
            fingerprint = fingerprint or hashlib.sha256(body.encode()).hexdigest()[:16]
            (staging / stamp).write_text(fingerprint, encoding="utf-8")
            front = {"title": title, "authors": authors, "support": support, "fonts": families()}
            head = document.fill("front.qmd", front | {"fingerprint": fingerprint})
            source = _source_for(stem, fingerprint)
            if not is_users(folder, source.name):
                (staging / source.name).write_text(
                    f"{head}\n{body.strip()}\n", "utf-8", newline="\n"
                )
            elif (folder / stamp).is_file() and (
                folder / stamp
            ).read_bytes() == fingerprint.encode():
                # The edited text describes the figures that are there, whatever template drew them.
                kept.update(f"{figures}/{path.name}" for path in (folder / figures).glob("*.*"))
                for name in kept:
                    (staging / name).unlink(missing_ok=True)
        return quarto.render(source, stem, list(dict.fromkeys(formats))) if formats else []


def _filled(document: Document, template: str | Path, context: Mapping[str, object]) -> str:
    if isinstance(template, str):
        return str(document.fill(template, context))
    try:
        return str(document.fill(template.name, context))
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
