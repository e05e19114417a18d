from dataclasses import replace

import pytest

from nmaplug.reproduce import accuracy
from tests.dta import examples


def test_all_218_printed_numbers_are_reproduced():
    compared = accuracy.compare(examples.published())
    assert len(compared) == 218
    assert compared[~compared["agrees"]].empty


def test_a_wrong_number_is_caught_and_set_in_bold():
    fits = dict(examples.published())
    fit = fits["common", True]
    wrong = fit.accuracy.assign(mean=fit.accuracy["mean"] + 0.03)
    fits["common", True] = replace(fit, summaries=replace(fit.summaries, accuracy=wrong))
    compared = accuracy.compare(fits)
    assert (~compared["agrees"]).sum() == 8
    table = accuracy.Tables(compared, list(fit.tests["label"]))
    assert all("**" in cell for cell in table.accuracy(True)["Sensitivity"])
    assert not any("**" in cell for cell in table.accuracy(False)["Sensitivity"])


@pytest.mark.parametrize("measure", ["sensitivity", "specificity"])
def test_table_1_is_reproduced_up_to_rounding(measure):
    table = accuracy.compare_table_1(examples.stroke())
    assert len(table) == 27
    for name in (measure, f"{measure}_lower", f"{measure}_upper"):
        assert table[f"{name}_computed"].to_numpy() == pytest.approx(table[name], abs=0.00501)
