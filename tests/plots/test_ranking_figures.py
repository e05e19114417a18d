import itertools
import warnings

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

import nmaplug as nm
from nmaplug.plots import fonts, style
from nmaplug.plots.forest import forest_rows
from nmaplug.plots.preferences import preference_pages
from tests.paths import DATA
from tests.report import examples

PLOTS = ["network", "forest", "preferences", "abilities", "ranks", "funnel", "mcid_path"]


def drawn_texts(figure):
    """The strings that drawing really puts on the canvas, with their boxes."""
    renderer, boxes = FigureCanvasAgg(figure).get_renderer(), []
    draw = Text.draw

    def record(text, renderer):
        if text.get_visible() and text.get_text():
            boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-1)))
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw(renderer)
    return list({(text, tuple(box.extents)): (text, box) for text, box in boxes}.values())


def assert_tidy(figure):
    boxes = drawn_texts(figure)
    for text, box in boxes:
        assert figure.bbox.contains(*box.p0), f"{text} is cropped"
        assert figure.bbox.contains(*box.p1), f"{text} is cropped"
    for (one, box), (other, second) in itertools.combinations(boxes, 2):
        assert not box.overlaps(second), f"{one} overlaps {other}"
    assert figure.get_figwidth() <= style.WIDTH + 1e-9


@pytest.mark.parametrize("name", PLOTS)
@pytest.mark.parametrize("example", ["ordinary", "awkward", "long_names"])
def test_no_text_is_cropped_or_overlaps(name, example):
    assert_tidy(getattr(nm, f"plot_{name}")(getattr(examples, example)()))


def test_the_tree_shows_each_leaf():
    ranking = nm.rank(nm.read_trials(DATA / "planted_subgroups.csv", "OR"), examples.HIGHER)
    tree = nm.partition(ranking, ["age", "rob"])
    figure = nm.plot_tree(tree)
    assert_tidy(figure)
    texts = {text for text, _ in drawn_texts(figure)}
    assert set(tree.nodes["condition"].dropna()) <= texts
    assert {f"{share:.0%}" for share in tree.abilities.query("rank == 1")["share"]} <= texts


def test_pages_fit_and_hold_every_row_once():
    ranking = examples.long_names()
    pages = preference_pages(ranking, ranking.hierarchy)
    assert len(pages) > 1
    assert max(page.get_figheight() for page in pages) <= style.PAGE_HEIGHT
    labels = [text.get_text() for page in pages for text in page.texts]
    studies = sorted(ranking.preferences["study"])
    assert sorted(label for label in labels if label in studies) == studies


@pytest.mark.parametrize("reference", ["T000", "t007"])
def test_forest_is_each_treatment_against_the_reference(reference):
    ranking = examples.ordinary()
    effects = ranking.network.fit.arrays("random").centred(8)[0]
    against = np.delete(effects - effects[int(reference[1:])], int(reference[1:]))
    (axes,) = nm.plot_forest(ranking, reference).axes
    (points,) = (line for line in axes.lines if line.get_marker() == "s")
    assert points.get_xdata() == pytest.approx(np.sort(against))  # lower is better, so first
    for tick in axes.get_xticklabels():
        assert tick.get_position()[0] == pytest.approx(np.log(float(tick.get_text())))


def test_favours_follows_the_direction():
    assert forest_rows(examples.ordinary()).sides[0] == "Favours the treatment"
    assert forest_rows(examples.case(12)).sides[0] == "Favours Placebo"


def test_what_cannot_be_drawn_is_refused():
    for plot in (nm.plot_abilities, nm.plot_ranks):
        with pytest.raises(nm.InputError, match="Every comparison is a tie"):
            plot(examples.case(16))
    with pytest.raises(nm.InputError, match="not among the treatments"):
        nm.plot_forest(examples.case(12), "Aspirin")


def test_network_from_trials_or_a_fit():
    ranking = examples.case(12)
    for source in (ranking.trials, ranking.network):
        assert nm.plot_network(source).get_label() == nm.plot_network(ranking).get_label()


def test_users_settings_neither_change_nor_matter(tmp_path):
    style.save_figure(nm.plot_funnel(examples.ordinary()), tmp_path / "usual")
    with mpl.rc_context({"font.size": 30, "text.usetex": True, "axes.facecolor": "red"}):
        before = dict(mpl.rcParams)
        style.save_figure(nm.plot_funnel(examples.ordinary()), tmp_path / "theirs")
        assert dict(mpl.rcParams) == before
    for suffix in ("svg", "png"):
        usual, theirs = (tmp_path / f"{name}.{suffix}" for name in ("usual", "theirs"))
        assert usual.read_bytes() == theirs.read_bytes()
    with Image.open(tmp_path / "usual.png") as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_characters_are_never_lost_silently(tmp_path):
    @style.house_style
    def figure_of(text):
        figure = style.new_figure(2, 1, "Text")
        figure.text(0, 0.5, text)
        return figure

    with pytest.warns(nm.NmaplugWarning, match="install Noto Sans CJK"):
        style.save_figure(figure_of("\U0010fffd"), tmp_path / "lost")
    if not fonts.can_draw("阿司"):
        pytest.skip("no CJK font is installed")
    with warnings.catch_warnings(action="error"):
        pictures = {figure_of(character)._repr_png_() for character in "阿司"}
    assert len(pictures) == 2  # two empty boxes would be the same picture
