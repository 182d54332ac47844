"""Numbers as R writes them."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np


def _needed_digits(value: float, digits: int) -> tuple[int, int]:
    """The significant digits that show `value` rounded to `digits`, and its power of ten."""
    if value == 0:
        return 1, 0
    mantissa, exponent = f"{abs(value):.{digits - 1}e}".split("e")
    return max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent)


def _not_finite(value: float, nan: str) -> str:
    return nan if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def format_numbers(
    values: Iterable[float], digits: int = 7, nsmall: int = 0, nan: str = "NA", pad: bool = True
) -> list[str]:
    """R's `format` of a vector: common decimals, and fixed notation unless it is wider."""
    numbers = [float(value) + 0.0 for value in values]
    needs = [(*_needed_digits(v, digits), v < 0) for v in numbers if math.isfinite(v)]
    style = ".0f"
    if needs:
        decimals = max(max(0, count - power - 1) for count, power, _ in needs)
        left = max(max(1, power + 1) + negative for _, power, negative in needs)
        fixed_width = left + (decimals + 1 if decimals else 0)
        count = max(count for count, _, _ in needs)
        exponent_width = 5 if any(abs(power) >= 100 for _, power, _ in needs) else 4
        signed = any(negative for _, _, negative in needs)
        scientific_width = signed + count + (count > 1) + exponent_width
        fixed = fixed_width <= scientific_width
        style = f".{max(decimals, nsmall)}f" if fixed else f".{count - 1}e"
    texts = [format(v, style) if math.isfinite(v) else _not_finite(v, nan) for v in numbers]
    width = max(map(len, texts), default=0) if pad else 0
    return [text.rjust(width) for text in texts]


def format_number(value: float, digits: int = 7, nan: str = "NA") -> str:
    """R's `format` of one number. With 15 digits it is `as.character`."""
    return format_numbers([value], digits, nan=nan)[0]


def signif(values: Iterable[float], digits: int) -> np.ndarray:
    """R's `signif`, which rounds the scaled double and so sends 0.15 to 0.2 at one digit."""
    return np.array([_signif(float(value), digits) for value in values])


def _signif(value: float, digits: int) -> float:
    if value == 0 or not math.isfinite(value):
        return value
    shift = digits - 1 - math.floor(math.log10(abs(value)))
    if abs(shift) > 300:
        return float(f"{value:.{digits - 1}e}")
    scale = 10.0 ** abs(shift)
    return round(value * scale) / scale if shift > 0 else round(value / scale) * scale


def r_round(values: Iterable[float], digits: int = 0) -> np.ndarray:
    """R's `round`: the nearer of the two candidate doubles, or the even one if they tie."""
    x = np.asarray(values, dtype=np.float64)
    scale = 10.0**digits
    with np.errstate(invalid="ignore", over="ignore"):
        size = np.abs(x)
        steps = np.floor(size * scale)
        down, up = steps / scale, np.ceil(size * scale) / scale
        below, above = size - down, up - size
        nearer = np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
        return np.where(size * scale < 1e15, np.copysign(nearer, x), x)


def format_p_values(values: Iterable[float], digits: int) -> list[str]:
    """R's `format.pval`: fixed and scientific values apart, and a bound for the tiniest."""
    p, epsilon = np.fromiter(values, np.float64), np.finfo(float).eps
    texts = np.full(len(p), "NA", object)
    for part in (p >= 1e-4, (p < 1e-4) & (p >= epsilon)):
        texts[part] = format_numbers(p[part], digits)
    width = max(map(len, texts[p >= epsilon]), default=0)
    digits = max(1, width - 7 if 0 < width < digits + 4 else digits - 2)
    space = "" if digits == 1 and width <= 6 else " "
    texts[p < epsilon] = f"<{space}{format_number(epsilon, digits)}"
    return texts.tolist()
