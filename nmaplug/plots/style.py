"""The house style.

A plot function is decorated with `house_style` and starts from `new_figure`. Users' rcParams
neither change nor matter, and labels are never read as mathematics. Figures are drawn at the size
at which they are printed, so 8 pt is 8 pt on the page. Colour never carries meaning alone: pair it
with a marker, a line style or a label.
"""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from itertools import product
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from nmaplug.plots.fonts import families, warn_of_missing_characters

WIDTH = 6.5
"""The width of the text on a page, in inches."""

PAGE_HEIGHT = 8.3
"""The tallest figure that leaves room for its caption, in inches."""

INK, GREY, RULE, SHADE = "#1a1a1a", "#666666", "#c8c8c8", "#e9edf2"
BLUE, TINT, ORANGE = "#0b5394", "#b4cbe3", "#d55e00"

# Okabe and Ito's colours, which readers with any common colour-vision deficiency can tell apart.
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", INK, "#56b4e9", "#e69f00")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)))

IMAGE_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None, "Creator": None}},
    "png": {"pil_kwargs": {"compress_level": 1}},
}

P = ParamSpec("P")
R = TypeVar("R")


@cache
def _settings() -> dict[str, Any]:
    session = ("backend", "interactive", "timezone", "date.epoch")
    defaults = {k: v for k, v in mpl.rcParamsDefault.items() if not k.startswith(session)}
    return defaults | {
        "font.family": list(families()),
        "font.size": 8,
        "text.parse_math": False,
        "text.hinting": "no_hinting",
        "text.color": INK,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 8.5,
        "axes.titleweight": "bold",
        "axes.prop_cycle": mpl.rcsetup.cycler(color=COLOURS),
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "grid.color": SHADE,
        "lines.linewidth": 1.1,
        "lines.markersize": 4,
        "legend.frameon": False,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "savefig.dpi": 300,
        "svg.hashsalt": "nmaplug",
        "pdf.fonttype": 42,
    }


@contextmanager
def _styled() -> Iterator[None]:
    with mpl.rc_context(_settings()), warnings.catch_warnings():
        # HouseFigure.savefig says this once, with the remedy.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from")
        yield


def house_style(plot: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function that makes figures."""

    @wraps(plot)
    def styled(*args: P.args, **kwargs: P.kwargs) -> R:
        with _styled():
            return plot(*args, **kwargs)

    return styled


class HouseFigure(Figure):
    """A figure that keeps its style whenever it is drawn. `get_label()` is its alt text."""

    def draw(self, renderer: RendererBase) -> None:
        with _styled():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        words = "".join(text.get_text() for text in self.findobj(Text))
        warn_of_missing_characters(words, "figures")
        with _styled():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


def new_figure(width: float, height: float, alt: str, *, constrained: bool = True) -> Figure:
    """An empty figure, in inches, with a sentence or two for readers who cannot see it.

    Constrained layout makes room for labels by itself. Placing axes with `axes_at` instead is
    about twice as quick.
    """
    figure = HouseFigure((width, height), layout="constrained" if constrained else None)
    figure.set_label(alt)
    return figure


def axes_at(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Add axes at a position in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


def legend(
    parent: Figure | Axes, handles: Sequence[Artist], labels: Sequence[str], **options: Any
) -> Legend:
    """A legend that keeps labels starting with an underscore, which matplotlib may drop."""
    made = parent.legend(handles, ["label"] * len(labels), **options)
    for text, label in zip(made.get_texts(), labels, strict=True):
        text.set_text(label)
    return made


def drawn(figures: Mapping[str, Figure], suffixes: Iterable[str]) -> dict[str, bytes]:
    """Each figure as `name.svg` or, at 300 dpi, `name.png`. Its bytes are always the same."""
    files = {}
    for suffix, (name, figure) in product(suffixes, figures.items()):
        figure.savefig(image := io.BytesIO(), format=suffix, **IMAGE_OPTIONS[suffix])
        figure.set_layout_engine("none")  # The first drawing has settled the layout.
        files[f"{name}.{suffix}"] = image.getvalue()
        for text in figure.findobj(Text):  # Each holds on to the renderer, with all its pixels.
            vars(text)["_renderer"] = None
    return files
