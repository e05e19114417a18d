import io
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
from nmaplug.plots.direct import direct_rows
from nmaplug.plots.forest import forest_rows
from nmaplug.plots.network import edge_bias
from nmaplug.plots.preferences import preference_pages
from nmaplug.plots.sensitivity import sensitivity_rows
from nmaplug.plots.splits import split_rows
from nmaplug.report.network.studies import AllStudies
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


@pytest.mark.parametrize("example", ["ordinary", "awkward", "long_names"])
def test_the_appendixs_own_figures_are_tidy_and_never_shrunk(example):
    ranking = getattr(examples, example)()
    studies = AllStudies([("Pain", ranking), ("A long name for an outcome " * 3, ranking)])
    others = {f"Analysis {k}, with a long name {'x' * 20 * k}": ranking for k in range(2)}
    for figure in (
        studies.bias_figure(),
        nm.plot_contributions(ranking),
        *studies.modifier_pages(),
        *split_rows(ranking).pages(),
        sensitivity_rows(ranking, others).pages()[0],
        direct_rows(ranking).pages()[0],
    ):
        assert_tidy(figure)
        assert figure.get_figheight() <= style.PAGE_HEIGHT
        assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 6


def test_edges_have_the_average_risk_of_bias_of_their_studies():
    ranking = examples.ordinary()
    rows = ranking.trials.contrasts.merge(ranking.trials.covariates)
    rows["grade"] = rows["rob"].map({"low": 0, "moderate": 1, "high": 2})
    means = ranking.description.comparisons[["treatment1", "treatment2"]].merge(rows)
    means = means.groupby(["treatment1", "treatment2"], sort=False)["grade"].mean()
    assert edge_bias(ranking) == list(np.floor(means + 0.5))
    assert len(set(edge_bias(ranking))) == 3


def test_direct_and_indirect_estimates_stay_in_their_own_rows():
    ranking = examples.ordinary()
    figure = split_rows(ranking).figure()
    direct, indirect = (line for line in figure.axes[0].lines if line.get_marker() in ("s", "o"))
    labels = [text.get_text() for text in figure.texts if " v " in text.get_text()]
    splits = ranking.consistency.splits.query("model == 'random'")
    splits = splits.set_index(splits["treatment1"] + " v " + splits["treatment2"]).loc[labels]
    assert direct.get_xdata() == pytest.approx(splits["direct"].to_numpy())
    assert indirect.get_xdata() == pytest.approx(splits["indirect"].to_numpy())
    assert splits["p_value"].is_monotonic_increasing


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


def test_users_settings_neither_change_nor_matter():
    def files():
        return style.drawn({"funnel": nm.plot_funnel(examples.ordinary())}, ["svg", "png"])

    usual = files()
    with mpl.rc_context({"font.size": 30, "text.usetex": True, "axes.facecolor": "red"}):
        before = dict(mpl.rcParams)
        assert files() == usual
        assert dict(mpl.rcParams) == before
    with Image.open(io.BytesIO(usual["funnel.png"])) as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_characters_are_never_lost_silently():
    @style.house_style
    def figure_of(text):
        figure = style.new_figure(2, 1, "Text")
        figure.text(0, 0.5, text)
        return figure

    with pytest.warns(nm.NmaplugWarning, match="install Noto Sans CJK"):
        style.drawn({"lost": figure_of("\U0010fffd")}, ["svg"])
    if not fonts.can_draw("阿司"):
        pytest.skip("no CJK font is installed")
    with warnings.catch_warnings(action="error"):
        pictures = {figure_of(character)._repr_png_() for character in "阿司"}
    assert len(pictures) == 2  # two empty boxes would be the same picture
