"""Filling a Jinja template to make a Quarto source and its figures.

A template is Quarto Markdown without front matter. Whatever `{{ }}` prints is escaped, so users'
labels are safe anywhere. Jinja comments are `{## ... ##}`, which leaves `{#sec-name}` to Quarto.
Do not join `Markdown` to other text with `~` or `+`: print the two side by side.

    {% call figure("roc", plot_roc(fit)) %}
    The caption. Refer to this figure as @fig-roc. A list of figures continues over pages.
    {% endcall %}

    {% call table("counts", {"Test": tests, "Studies": studies | map("count")}) %}
    The caption, which says how to read @tbl-counts.
    {% endcall %}

    {% call listing("studies", "The studies", {"Study": studies}) %}
    A long table. It goes to the workbook, and is folded away in HTML. Refer to it as
    @sheet-studies.
    {% endcall %}

    As in the published method {{ cite("owen2018") }}.

    # References {.unnumbered}

    {{ references() }}

Citation keys come from support/references.bib, and from a references.toml beside your template,
with lines such as `key = "The whole reference."`. The filters are the functions of
`core.numbers` (`number`, `count`, `brief`, `ratio`, `percent`, `chance`, `p_value`, `p_equals`,
`interval`), and `plural`, `bold`, `code`, `listed`, `join` and `shell_lines`.
`::: {.note}` sets small print, and an empty `::: {.contents}` becomes a list of contents.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from nmaplug.core import numbers
from nmaplug.core.text import plural
from nmaplug.plots.style import PAGE_HEIGHT, WIDTH
from nmaplug.report import labels, text
from nmaplug.report.citations import Library
from nmaplug.report.merging import merged
from nmaplug.report.tables import Columns, markdown_table
from nmaplug.report.text import Markdown, as_shown, escape
from nmaplug.report.workbook import Sheet, folded, plain, plain_rows

_SHIPPED = Path(__file__).with_name("templates")
TEMPLATES = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[2] / "reports" / "templates"

NUMBER_FILTERS = "number count brief ratio percent chance p_value p_equals interval"
HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)


@dataclass(frozen=True)
class Analysis:
    """One result, as templates see it. `prefix` keeps the labels of several apart."""

    kind: str
    name: str
    prefix: str
    context: Mapping[str, Any]

    @property
    def result(self) -> Any:
        return self.context["fit" if self.kind == "accuracy" else "result"]


class Document:
    """A Quarto source in the making, and the files that it needs.

    Args:
        figures: The subfolder for figures.
        support: The subfolder for the other files that the source refers to.
        folders: Where to look for templates before the built-in ones.

    Attributes:
        drawings: The figures, by their paths without a suffix.
        fragments: Markup for HTML, by its path.
        sheets: The listings, by their labels.
    """

    def __init__(self, figures: str, support: str, folders: Sequence[Path]) -> None:
        self._figures, self._support = figures, support
        self._prefix = self._subject = ""
        self.drawings: dict[str, Figure] = {}
        self.fragments: dict[str, str] = {}
        self.sheets: dict[str, Sheet] = {}
        self.library = Library(TEMPLATES / "support" / "references.bib", folders)
        self._jinja = jinja2.Environment(
            loader=jinja2.FileSystemLoader([*folders, TEMPLATES], encoding="utf-8-sig"),
            undefined=jinja2.StrictUndefined,
            # With autoescape, macros and call blocks return Markdown, which `escape` lets pass.
            autoescape=True,
            finalize=escape,
            comment_start_string="{##",
            comment_end_string="##}",
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._jinja.filters |= {name: getattr(numbers, name) for name in NUMBER_FILTERS.split()}
        self._jinja.filters |= {
            "plural": plural,
            "bold": text.bold,
            "code": text.code,
            "listed": text.listed,
            "join": text.joined,
            "shell_lines": text.shell_lines,
        }
        verbs = [self.figure, self.table, self.listing, self.html, self.part, self.place, self.once]
        self._jinja.globals |= {verb.__name__: verb for verb in verbs}
        self._jinja.globals |= {"cite": self.library.cite, "references": _references}

    def source(self, template: str, context: Mapping[str, object]) -> str:
        """Fill the template of a whole document."""
        filled = str(self.fill(template, context))
        return labels.resolved(filled, {label: s.number for label, s in self.sheets.items()})

    def fill(self, template: str, context: Mapping[str, object]) -> Markdown:
        source = self._jinja.get_template(template).render(context)
        return Markdown(re.sub(r"\n{3,}", "\n\n", source))

    def place(self, template: str, analysis: Analysis) -> Markdown:
        """Fill a template for one analysis, and keep its labels apart from the others'."""
        outer = self._prefix, self._subject
        if analysis.prefix:
            self._prefix, self._subject = analysis.prefix, analysis.name
        source = labels.prefixed(str(self.fill(template, analysis.context)), analysis.prefix)
        self._prefix, self._subject = outer
        return Markdown(source)

    def part(self, template: str, context: Mapping[str, object], prefix: str = "") -> Markdown:
        """Like `place`, for any context. With a `prefix`, headings go down a level."""
        source = self.place(
            template, Analysis("", str(context.get("outcome") or ""), prefix, context)
        )
        return Markdown(HEADING.sub("#", str(source))) if prefix else source

    def once(self, template: str, analyses: Sequence[Analysis], **also: object) -> Markdown:
        """Fill a template for each analysis, and say once what they have in common."""
        texts = [str(self.fill(template, {**a.context, **also})) for a in analyses]
        return merged(texts, [analysis.name for analysis in analyses])

    def figure(
        self, name: str, pages: Figure | Sequence[Figure], caller: Callable[[], str]
    ) -> Markdown:
        """Show a figure with a number and a caption."""
        blocks = []
        for number, page in enumerate([pages] if isinstance(pages, Figure) else pages, 1):
            path = f"{self._figures}/{self._prefix}{name}" + (f"-{number}" if number > 1 else "")
            self.drawings[path] = page
            width, height = page.get_size_inches()
            shown = width * min(1, WIDTH / width, PAGE_HEIGHT / height)
            options = f'width={100 * shown / WIDTH:.0f}% fig-alt="{escape(page.get_label())}"'
            if number == 1:
                blocks.append(f"![{_one_line(caller())}]({path}){{#fig-{name} {options}}}")
            else:
                image = f"![]({path}){{{options}}}"
                blocks.append(f"::: {{.continued}}\n{image}\n\n@fig-{name}, continued.\n:::")
        return Markdown("\n" + "\n\n".join(blocks) + "\n\n")

    def table(self, name: str, columns: Columns, caller: Callable[[], str]) -> Markdown:
        """Show a table with a number and a caption. Format its numbers first."""
        rows, widths = markdown_table(columns)
        options = f'#tbl-{name} tbl-colwidths="{widths}"'
        return Markdown(f"\n{rows}\n\n: {_one_line(caller())} {{{options}}}\n\n")

    def listing(
        self, name: str, title: str, columns: Columns, caller: Callable[[], str]
    ) -> Markdown:
        """Put a table in the workbook, under a short title. Only HTML shows it here."""
        caption, number = as_shown(_one_line(caller())), f"S{len(self.sheets) + 1}"
        sheet = Sheet(number, plain(title), self._subject, caption, plain_rows(columns))
        self.sheets[f"sheet-{self._prefix}{name}"] = sheet
        return self.html(f"sheet-{name}", folded(sheet))

    def html(self, name: str, content: str) -> Markdown:
        """Markup that only the HTML output holds, and that Quarto does not read."""
        path = f"{self._support}/{self._prefix}{name}.html"
        self.fragments[path] = content
        return Markdown(f'\n::: {{.html-file path="{path}"}}\n:::\n')


def _references() -> Markdown:
    return Markdown("\n::: {#refs}\n:::\n")


def _one_line(caption: str) -> str:
    return re.sub(r"\s*\n\s*", " ", str(caption).strip())
