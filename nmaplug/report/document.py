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

    As in the published method {{ cite("owen2018") }}.

    # References {.unnumbered}

    {{ references() }}

Citation keys come from every references.toml under the templates. The filters are the functions
of `core.numbers` (`number`, `count`, `brief`, `ratio`, `percent`, `chance`, `p_value`,
`p_equals`, `interval`), and `plural`, `bold`, `code`, `listed`, `join` and `shell_lines`.
`::: {.note}` sets small print, and an empty `::: {.contents}` becomes a page of contents.
"""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import jinja2
from matplotlib.figure import Figure

from nmaplug.core import numbers
from nmaplug.core.text import plural
from nmaplug.plots.style import PAGE_HEIGHT, WIDTH, save_figure
from nmaplug.report import text
from nmaplug.report.tables import Columns, markdown_table
from nmaplug.report.text import Markdown, escape

_SHIPPED = Path(__file__).with_name("templates")
TEMPLATES = _SHIPPED if _SHIPPED.is_dir() else Path(__file__).parents[2] / "reports" / "templates"

NUMBER_FILTERS = "number count brief ratio percent chance p_value p_equals interval"
LABEL = re.compile(r"(?<=[@#](?:fig|tbl|sec)-)(?=\w)")
HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)


class Document:
    """A Quarto source in the making.

    Args:
        staging: The folder that files are written to.
        figures: The subfolder for figures.
        support: The subfolder for the other files that the source refers to.
        folders: Where to look for templates before the built-in ones.
    """

    def __init__(self, staging: Path, figures: str, support: str, folders: Sequence[Path]) -> None:
        self._staging, self._figures, self._support = staging, figures, support
        self._prefix = ""
        self._cited: dict[str, int] = {}
        self._library = {
            key: entry
            for path in [*TEMPLATES.rglob("references.toml"), *_beside(folders)]
            for key, entry in tomllib.loads(path.read_text(encoding="utf-8")).items()
        }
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
        for verb in (self.figure, self.table, self.cite, self.references, self.html, self.part):
            self._jinja.globals[verb.__name__] = verb

    def fill(self, template: str, context: Mapping[str, object]) -> Markdown:
        source = self._jinja.get_template(template).render(context)
        return Markdown(re.sub(r"\n{3,}", "\n\n", source))

    def part(self, template: str, context: Mapping[str, object], prefix: str = "") -> Markdown:
        """Fill a template. A `prefix` keeps its labels apart, and demotes its headings."""
        self._prefix = prefix
        source = LABEL.sub(prefix, str(self.fill(template, context)))
        self._prefix = ""
        return Markdown(HEADING.sub("#", source) if prefix else source)

    def figure(
        self, name: str, pages: Figure | Sequence[Figure], caller: Callable[[], str]
    ) -> Markdown:
        """Save a figure, and show it with a number and a caption."""
        blocks = []
        for number, page in enumerate([pages] if isinstance(pages, Figure) else pages, 1):
            path = f"{self._figures}/{self._prefix}{name}" + (f"-{number}" if number > 1 else "")
            save_figure(page, self._staging / path)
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

    def cite(self, *keys: str) -> Markdown:
        """Numbers in brackets, in order of first citation."""
        cited = sorted(self._cited.setdefault(key, len(self._cited) + 1) for key in keys)
        return Markdown(f"\\[{', '.join(map(str, cited))}\\]")

    def references(self) -> Markdown:
        """The works cited so far."""
        entries = (f"{n}. {self._library[k]}" for k, n in self._cited.items())
        return Markdown("\n".join(entries))

    def html(self, name: str, content: str) -> Markdown:
        """Markup that only the HTML output holds, and that Quarto does not read."""
        path = f"{self._support}/{self._prefix}{name}.html"
        (self._staging / path).write_text(content, encoding="utf-8")
        return Markdown(f'\n::: {{.html-file path="{path}"}}\n:::\n')


def _beside(folders: Sequence[Path]) -> list[Path]:
    return [path for folder in folders for path in folder.glob("references.toml")]


def _one_line(caption: str) -> str:
    return re.sub(r"\s*\n\s*", " ", str(caption).strip())
