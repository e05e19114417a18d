"""QUADAS-2 judgements, study by study."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmaplug.core.errors import InputError
from nmaplug.core.text import plural
from nmaplug.dta import AccuracyFit
from nmaplug.plots import style
from nmaplug.plots.accuracy import require_fit
from nmaplug.plots.fonts import text_width, wrap

SIZE, LINE, LEADING = 7.5, 0.12, 0.06
ABOVE, BELOW, COLUMN = 0.55, 0.3, 0.58
MOST_ROWS = 1000
NOT_GIVEN = "not given"


class Light(NamedTuple):
    colour: str
    marker: str
    hatch: str


LIGHTS = {
    "low": Light("#009e73", "o", ""),
    "unclear": Light("#f0e442", "s", "///"),
    "high": Light(style.ORANGE, "X", "xxxx"),
    NOT_GIVEN: Light("white", "_", ""),
}


def plot_quadas(fit: AccuracyFit) -> Figure:
    """The traffic-light plot. A study has a row for each test only if their judgements differ."""
    table = light_rows(fit)
    if len(table) > MOST_ROWS:
        raise InputError(f"{len(table):,} rows are too many to draw. Try plot_quadas_summary.")
    return _draw(table, _name_width(table))


def quadas_pages(fit: AccuracyFit) -> list[Figure]:
    table = light_rows(fit)
    width = _name_width(table)
    ends = np.cumsum([_height(wrap(name, width, SIZE)) for name in table.index])
    count = np.ceil(ends[-1] / (style.PAGE_HEIGHT - ABOVE - BELOW - 0.6))
    return [_draw(page, width) for _, page in table.groupby((ends - 1e-9) * count // ends[-1])]


def judgements_of(fit: AccuracyFit) -> pd.DataFrame:
    """By study and test, with a column for each aspect and domain."""
    require_fit(fit)
    if fit.quality is None:
        raise InputError("The data have no QUADAS-2 columns, such as rob_PS or ac_IT.")
    rows = fit.quality.judgements.fillna({"judgement": NOT_GIVEN})
    table = rows.pivot(index=["study", "test"], columns=["aspect", "domain"], values="judgement")
    order = pd.MultiIndex.from_frame(rows[["aspect", "domain"]].drop_duplicates())
    return table.reindex(columns=order).sort_index(key=lambda names: names.str.casefold())


def light_rows(fit: AccuracyFit) -> pd.DataFrame:
    table = judgements_of(fit)
    is_alike = (table.groupby("study").nunique() == 1).all(axis=1)
    names = [study if is_alike[study] else f"{study} ({test})" for study, test in table.index]
    table = table.set_axis(names)
    return table[~table.index.duplicated()]


def _name_width(table: pd.DataFrame) -> float:
    widest = max(text_width(name, SIZE) for name in table.index)
    return min(max(widest, 0.6) + 0.01, style.WIDTH - 0.35 - COLUMN * table.shape[1])


def _height(text: str) -> float:
    return LINE * (text.count("\n") + 1) + LEADING


@style.house_style
def _draw(table: pd.DataFrame, name_width: float) -> Figure:
    names = [wrap(name, name_width, SIZE) for name in table.index]
    heights = np.array([_height(name) for name in names])
    y, depth = heights.cumsum() - heights / 2, heights.sum()
    aspects = table.columns.get_level_values("aspect")
    x = name_width + 0.1 + COLUMN * (np.arange(len(aspects)) + 0.5) + 0.15 * (aspects != aspects[0])
    width = min(max(x[-1] + COLUMN / 2 + 0.05, 3.6), style.WIDTH)
    alt = (
        f"QUADAS-2 traffic-light plot in {plural(len(table), 'row')}, of which "
        f"{(table == 'high').any(axis=1).sum()} have a high risk of bias or concern in some domain."
    )
    figure = style.new_figure(width, ABOVE + depth + BELOW, alt, constrained=False)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(depth + BELOW, -ABOVE))
    axes.set_axis_off()
    axes.hlines(0, 0.04, x[-1] + COLUMN / 2, color=style.GREY, lw=0.6)
    axes.hlines(heights.cumsum(), 0.04, x[-1] + COLUMN / 2, color=style.SHADE, lw=0.5)
    axes.text(0.04, -0.04, "Study", size=SIZE, weight="bold", va="bottom")
    for aspect in aspects.unique():
        middle = x[aspects == aspect].mean()
        axes.text(middle, -0.36, aspect.capitalize(), size=SIZE, weight="bold", ha="center")
    for across, domain in zip(x, table.columns.get_level_values("domain"), strict=True):
        text = "\n".join(domain.capitalize().rsplit(" ", 1))
        axes.text(across, -0.04, text, size=7, ha="center", va="bottom")
    for down, name in zip(y, names, strict=True):
        axes.text(0.04, down, name, size=SIZE, va="center")

    keys: dict[str, Line2D] = {}
    for judgement, light in LIGHTS.items():
        row, column = np.nonzero(table.to_numpy() == judgement)
        if len(row) or judgement != NOT_GIVEN:
            look: dict[str, Any] = {
                "mfc": light.colour,
                "mec": style.INK,
                "mew": 0.5,
                "ms": 7.5,
                "ls": "",
            }
            (keys[judgement.capitalize()],) = axes.plot(
                x[column], y[row], marker=light.marker, **look
            )
    place = {"loc": "lower center", "ncols": len(keys), "borderaxespad": 0.1, "columnspacing": 1}
    style.legend(figure, [*keys.values()], [*keys], fontsize=SIZE, handletextpad=0.2, **place)
    return figure
