import numpy as np
import pytest
from matplotlib.text import Text

import nmaplug as nm
from nmaplug.dta.parts import MEASURES
from nmaplug.plots import style
from nmaplug.plots.accuracy_curves import accuracy_curve_pages
from nmaplug.plots.covariate_levels import covariate_rows
from nmaplug.plots.deeks import deeks_pages
from nmaplug.plots.fit_check import fit_check_pages
from nmaplug.plots.leave_one_out import leave_one_out_rows
from nmaplug.plots.paired_forest import paired_forest_pages
from nmaplug.plots.paired_rows import pooled_rows
from nmaplug.plots.quadas_lights import quadas_pages
from nmaplug.plots.roc import roc_pages, threshold_pages
from nmaplug.plots.summary_roc import summary_roc_pages
from nmaplug.plots.threshold_curves import curve_pages
from tests.dta import examples
from tests.plots.test_ranking_figures import assert_tidy, drawn_texts


@pytest.mark.parametrize(
    "example",
    ["stroke", "lone", "dense", "many_tests", "awkward", "marker", "appraised", "many_curves"],
)
def test_every_page_fits_and_no_text_is_cropped_or_overlaps(example):
    fit = getattr(examples, example)()
    forest = paired_forest_pages(fit)
    pages = [*roc_pages(fit), *threshold_pages(fit), *curve_pages(fit), nm.plot_traces(fit)]
    pages += [pooled_rows(fit, fit.featured[:10]).figure()] if example == "many_tests" else []
    pages += accuracy_curve_pages(fit)[:1] + summary_roc_pages(fit)[:1]
    pages += deeks_pages(fit)[:1] + fit_check_pages(fit)[:1]
    pages += leave_one_out_rows(fit).pages() if fit.influence else []
    pages += covariate_rows(fit).pages() if fit.regression else []
    pages += [quadas_pages(fit)[0], nm.plot_quadas_summary(fit)] if fit.quality else []
    pages += [nm.plot_linked_roc(fit)] if fit.tests["comparative_studies"].any() else []
    for page in [*pages, forest[-1], nm.plot_network(fit)]:
        assert_tidy(page)
        assert min(text.get_size() for text in page.findobj(Text) if text.get_text()) >= 6
    assert max(page.get_figheight() for page in pages + forest) <= style.PAGE_HEIGHT


def test_roc_points_are_the_pooled_means():
    fit = examples.stroke()
    (axes,) = nm.plot_roc(fit).axes
    points = np.array([line.get_xydata()[0] for line in axes.lines if len(line.get_xdata()) == 1])
    sensitivity, specificity = fit.accuracy["mean"].to_numpy().reshape(-1, 2).T
    assert points == pytest.approx(np.column_stack([1 - specificity, sensitivity]))


def test_lines_join_the_thresholds_of_one_study():
    mmse, moca = (
        axes.collections[0].get_segments() for axes in nm.plot_thresholds(examples.stroke()).axes
    )
    assert (len(mmse), len(moca)) == (5, 4)
    assert mmse[0] == pytest.approx(np.array([[4 / 21, 21 / 38], [10 / 21, 35 / 38]]))


def test_forest_pages_hold_every_table_once():
    fit = examples.many_tests()
    pages = paired_forest_pages(fit)
    assert len(pages) > 1
    drawn = np.concatenate([page.axes[1].lines[0].get_xdata() for page in pages])
    assert drawn == pytest.approx(fit.observed["specificity"])
    assert sum(text.get_text() == "Pooled" for page in pages for text in page.texts) == len(
        fit.tests
    )


def test_the_forest_of_a_curve_has_its_featured_thresholds_unless_all_are_asked_for():
    fit = examples.dense()
    (page,) = paired_forest_pages(fit)
    shown = fit.observed[fit.observed["label"].isin(fit.featured)]
    assert page.axes[1].lines[0].get_xdata() == pytest.approx(shown["specificity"])
    whole = nm.plot_paired_forest(fit, every_threshold=True)
    assert whole.axes[1].lines[0].get_xdata() == pytest.approx(fit.observed["specificity"])


def test_the_graph_of_curves_joins_tests():
    fit = examples.many_curves()
    assert len(nm.plot_network(fit).axes[0].collections[-1].get_offsets()) == 14
    assert "etwork" not in nm.plot_network(examples.marker()).get_label()


def test_curves_are_those_of_the_table_and_mark_an_extrapolation():
    fit = examples.marker()
    for axes, measure in zip(nm.plot_curves(fit).axes, MEASURES, strict=True):
        line = fit.curves.lines[fit.curves.lines["measure"] == measure]
        mean, lower, upper, studies, best, _, outside = (own.get_xydata() for own in axes.lines)
        assert mean == pytest.approx(line[["threshold", "mean"]].to_numpy())
        assert lower[:, 1] == pytest.approx(line["predict_lower"])
        assert upper[:, 1] == pytest.approx(line["predict_upper"])
        assert studies == pytest.approx(fit.observed[["threshold", measure]].to_numpy())
        assert best[0, 0] == fit.curves.best_thresholds["median"][0]
        far = fit.accuracy[fit.accuracy["extrapolated"] & (fit.accuracy["measure"] == measure)]
        assert outside == pytest.approx(far[["threshold", "mean"]].to_numpy())
    for plot in (nm.plot_curves, nm.plot_summary_roc, nm.plot_roc, nm.plot_paired_forest):
        assert any("extrapolated" in text.lower() for text, _ in drawn_texts(plot(fit)))


def test_the_summary_curve_and_deeks_line_are_those_of_the_tables():
    fit = examples.appraised()
    curve, line = nm.plot_summary_roc(fit).axes[0].lines[1], fit.summary_roc.lines
    assert curve.get_xydata() == pytest.approx(np.c_[1 - line["specificity"], line["mean"]])

    fit = examples.stroke()
    points, slope = (own.get_xydata() for own in nm.plot_deeks(fit).axes[0].lines)
    refitted = np.polyfit(points[:, 1], points[:, 0], 1, w=1 / points[:, 1])
    assert points[:, 0] == pytest.approx(fit.asymmetry.points["log_dor"])
    assert slope[:, 0] == pytest.approx(np.polyval(refitted, slope[:, 1]))


def test_a_link_joins_two_tests_of_one_study():
    fit = examples.stroke()
    links = nm.plot_linked_roc(fit, ["MoCA", "MMSE"]).axes[0].collections[0].get_segments()
    assert len(links) == 5
    cumming = [[4 / 21, 21 / 38], [5 / 21, 30 / 39]]
    assert any(np.allclose(link, cumming) for link in links)


def test_rows_show_the_estimates_without_each_study_and_at_each_level():
    fit = examples.appraised()
    without = fit.influence.leave_one_out.set_index(["study", "measure"])["mean"]
    figure = nm.plot_leave_one_out(fit, "M")
    studies = [text.get_text() for text in figure.texts if text.get_text() in without.index]
    assert len(studies) == 12
    for axes, at, measure in zip(figure.axes, nm.plot_covariates(fit).axes, MEASURES, strict=True):
        assert axes.lines[0].get_xdata() == pytest.approx([without[s, measure] for s in studies])
        levels = fit.regression.accuracy[fit.regression.accuracy["measure"] == measure]
        assert at.lines[0].get_xdata() == pytest.approx(levels["mean"])


def test_pooled_rows_are_the_pooled_means():
    fit = examples.stroke()
    figure = pooled_rows(fit, ["MMSE<27", "MoCA<22"]).figure()
    drawn = np.column_stack([axes.lines[0].get_xdata() for axes in figure.axes])
    assert drawn.ravel() == pytest.approx(fit.accuracy["mean"][2:6])


def test_judgements_differ_in_shape_and_are_counted():
    fit = examples.appraised()
    lights = {own.get_marker(): len(own.get_xdata()) for own in nm.plot_quadas(fit).axes[0].lines}
    assert lights == {"o": 23, "s": 3, "X": 9, "_": 1}
    risks, concerns = (axes.containers[:3] for axes in nm.plot_quadas_summary(fit).axes)
    assert [bar.get_width() for bar in (*risks[2], *concerns[2])] == [25, 0, 50]
    assert len({bars[0].get_hatch() for bars in risks}) == 3


def test_a_misfit_is_drawn_and_marked():
    fit = examples.misfit()
    rows = fit.check.residuals.query("measure == 'sensitivity'")
    points = nm.plot_fit_check(fit).axes[0].lines[1].get_xydata()
    assert points == pytest.approx(rows[["pooled", "observed"]].to_numpy())
    for plot in (nm.plot_fit_check, nm.plot_thresholds, nm.plot_roc, nm.plot_paired_forest):
        figure = plot(fit)
        assert figure.get_label().startswith("The model does not fit")
        assert figure.texts[0].get_text().startswith("The model does not fit")
        assert_tidy(figure)


@pytest.mark.parametrize(
    "name",
    ["curves", "summary_roc", "linked_roc", "deeks", "quadas", "leave_one_out", "covariates"],
)
def test_a_figure_that_the_fit_cannot_give_is_refused(name):
    with pytest.raises(nm.InputError):
        getattr(nm, f"plot_{name}")(examples.lone())


def test_one_test_or_parameter_can_be_chosen():
    fit = examples.stroke()
    texts = {text for text, _ in drawn_texts(nm.plot_paired_forest(fit, "MoCA"))}
    assert "MoCA<22" in texts
    assert "MMSE<25" not in texts
    (axes,) = nm.plot_traces(fit, ["rho"]).axes
    assert axes.lines[3].get_ydata()[0] == fit.posterior["rho"][3, 0]
    for mistake in (
        lambda: nm.plot_paired_forest(fit, "moca"),
        lambda: nm.plot_traces(fit, ["tau"]),
        lambda: nm.plot_roc(fit.data),
    ):
        with pytest.raises(nm.InputError):
            mistake()


@pytest.mark.parametrize("name", ["roc", "paired_forest", "traces"])
def test_figures_say_when_sampling_did_not_converge(name):
    for fit in (examples.stroke(), examples.unconverged()):
        texts = [text.get_text() for text in getattr(nm, f"plot_{name}")(fit).texts]
        assert any("Not converged" in text for text in texts) != fit.converged
