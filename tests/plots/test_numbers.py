import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmaplug.core import numbers
from nmaplug.plots.fonts import text_width, wrap


@pytest.mark.parametrize(
    ("write", "value", "expected"),
    [
        (numbers.number, -0.001, "0.00"),
        (numbers.number, -1234.5, "−1,234.50"),
        (numbers.number, math.nan, "–"),
        (numbers.count, 1200.0, "1,200"),
        (numbers.count, 12.5, "12.5"),
        (numbers.brief, 2019.0, "2019"),
        (numbers.brief, 1 / 1.2, "0.8333"),
        (numbers.brief, 100, "100"),
        (numbers.ratio, 0.004, "0.004"),
        (numbers.ratio, 1e-9, "<0.001"),
        (numbers.ratio, 3.2e7, "3.2×10⁷"),
        (numbers.percent, 0.004, "<1%"),
        (numbers.percent, 0.996, ">99%"),
        (numbers.percent, 1, "100%"),
        (numbers.p_value, 0.0496, "0.0496"),
        (numbers.p_value, 0.0504, "0.0504"),
        (numbers.p_value, 0.031, "0.031"),
        (numbers.p_value, 0.0004, "<0.001"),
    ],
)
def test_numbers(write, value, expected):
    assert write(value) == expected


@given(st.text("abW -/阿", max_size=80), st.floats(0.3, 2))
def test_wrapping_fits_and_loses_nothing(text, width):
    wrapped = wrap(text, width)
    assert "".join(wrapped.split()) == "".join(text.split())
    assert text_width(wrapped) <= width
