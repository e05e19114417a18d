"""How numbers are written, in figures, tables, sentences and the terminal alike."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

MISSING = "–"
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: Any, digits: int = 2) -> str:
    """Fixed decimals, with commas between thousands and a true minus sign."""
    if pd.isna(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = _scientific(value) if abs(value) >= 1e12 else f"{value:z,.{digits}f}"
    return text.replace("-", "−")


def count(value: Any) -> str:
    """A count, which keeps one decimal if it is not whole."""
    return number(value, 1).removesuffix(".0")


def brief(value: Any, figures: int = 4) -> str:
    """At most `figures` significant figures, but all those before the point: 1.2, 0.8333, 2019."""
    if pd.isna(value) or math.isinf(value) or value == 0:
        return number(value, 0)
    text = number(value, max(0, figures - 1 - math.floor(math.log10(abs(value)))))
    text = text.rstrip("0").removesuffix(".") if "." in text and "×" not in text else text
    return text.replace(",", "") if abs(value) < 10_000 else text


def ratio(value: Any, digits: int = 2) -> str:
    """A positive number that is never rounded to zero, nor given idle decimals when large."""
    if pd.isna(value) or math.isinf(value) or value == 0:
        return number(value, 0)
    if value < 0.001:
        return "<0.001"
    if value >= 1e6:
        return _scientific(value)
    if value < 10 ** (1 - digits) / 2:
        return number(value, digits + 1)
    return number(value, digits if value < 100 else 0)


def percent(share: Any, digits: int = 0) -> str:
    """A proportion as a percentage, which is 0% or 100% only if it is exactly so."""
    if pd.isna(share):
        return MISSING
    step = 10.0**-digits
    if 0 < 100 * share <= step / 2:
        return f"<{number(step, digits)}%"
    if 100 - step / 2 <= 100 * share < 100:
        return f">{number(100 - step, digits)}%"
    return f"{number(100 * share, digits)}%"


def chance(probability: float) -> str:
    """A simulated probability, which no number of draws can show to be 0 or 1."""
    return percent(min(max(probability, 1e-9), 1 - 1e-9))


def p_value(value: Any) -> str:
    """Two decimals, three below 0.1, and four where three would give 0.050."""
    if pd.isna(value):
        return MISSING
    digits = 4 if round(value, 3) == 0.05 else 3 if value < 0.1 else 2
    return "<0.001" if value < 0.001 else number(value, digits)


def p_equals(value: float) -> str:
    """For a sentence: "p = 0.31" or "p < 0.001"."""
    return "p\xa0<\xa00.001" if value < 0.001 else f"p\xa0=\xa0{p_value(value)}"


def span(lower: str, upper: str) -> str:
    """Two written numbers as a range that stays on one line."""
    return f"{lower}\xa0to\xa0{upper}"


def interval(estimate: Any, lower: Any, upper: Any, digits: int = 2) -> str:
    """As in "0.82 (0.75 to 0.88)". A line can break only before the bracket."""
    if pd.isna(estimate):
        return MISSING
    return f"{number(estimate, digits)} ({span(number(lower, digits), number(upper, digits))})"


def ratio_interval(estimate: Any, lower: Any, upper: Any) -> str:
    """Like `interval`, for ratios that may be very small or very large."""
    return f"{ratio(estimate)} ({span(ratio(lower), ratio(upper))})"


def decimals_for(errors: Iterable[float]) -> int:
    """The decimals that show a typical standard error to two significant figures."""
    sizes = [error for error in errors if 0 < error < math.inf]
    return max(0, 1 - math.floor(math.log10(np.median(sizes)))) if sizes else 2


def proportion_decimals(proportion: float) -> int:
    """Enough to show an estimate near 0 or 1 without passing it off as certain."""
    distance = min(proportion, 1 - proportion)
    return 2 if not distance < 0.01 else 3 if distance >= 0.001 else 4


def proportion(estimate: float, lower: float, upper: float) -> str:
    return interval(estimate, lower, upper, proportion_decimals(estimate))


def power_of_ten(exponent: int) -> str:
    return f"10{str(exponent).translate(SUPERSCRIPTS)}"


def _scientific(value: float) -> str:
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}×{power_of_ten(int(exponent))}"
