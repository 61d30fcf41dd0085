"""Checks of single settings, whose errors say what is allowed."""

import math
from collections.abc import Collection
from typing import Any

MAX_SAMPLE_WEIGHT = 1000


def checked_number(
    name: str,
    value: Any,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    low_allowed: bool = True,
) -> float:
    """Return a setting as a float. spaCy's config lets "1e-3" through as a string."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (math.isfinite(number) and low <= number <= high) or (number == low and not low_allowed):
        bounds = f"{'from' if low_allowed else 'above'} {low:g}"
        bounds += f" up to {high:g}" if math.isfinite(high) else " up" * low_allowed
        raise ValueError(f"`{name}` must be a number {bounds}, not {value!r}.")
    return number


def checked_count(name: str, value: Any, *, low: int, high: int = 2**53) -> int:
    """The default limit keeps a number exact as a float, and small enough for the model file."""
    return int(checked_number(name, value, low=low, high=high))


def checked_sample_weight(name: str, value: Any) -> float:
    return checked_number(name, value, low=0, low_allowed=False, high=MAX_SAMPLE_WEIGHT)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"Unknown {name} {value!r}. Use one of: {', '.join(choices)}.")
