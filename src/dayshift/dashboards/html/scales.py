"""Axes: where a figure lies between two ends, and the round figures to mark on the way."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from dayshift.tasks.suite import Unit


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: list[float]
    unit: Unit
    logarithmic: bool = False

    def share(self, value: float) -> float:
        """0 at the low end and 1 at the high end."""
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def marks(self) -> list[tuple[float, str]]:
        return [(self.share(tick), tick_text(tick, self.unit)) for tick in self.ticks]


def linear(values: Iterable[float], unit: Unit, steps: int = 5) -> Scale:
    """From one round figure to another, in at most about `steps` steps."""
    given = list(values) or [0]
    low, high = min(given), max(given)
    if math.isclose(low, high, abs_tol=1e-12):
        low, high = (min(0, low), max(1, high)) if unit == "fraction" else (min(0, low), max(0, high))
    rough = (high - low or 1) / steps
    power = 10 ** math.floor(math.log10(rough))
    factors = (1, 2, 2.5, 5, 10) if unit == "fraction" else (1, 2, 5, 10)
    step = next(power * factor for factor in factors if power * factor >= rough * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    ticks = [index * step for index in range(first, last + 1)]
    return Scale(ticks[0], ticks[-1], ticks, unit)


def logarithmic(values: Iterable[float], unit: Unit, most_ticks: int = 9) -> Scale:
    """For positive values, with a margin at both ends."""
    given = list(values) or [1]
    low, high = min(given) / 1.6, max(given) * 1.6
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        ticks = [
            tick for power in powers for factor in factors if low <= (tick := factor * 10.0**power) <= high
        ]
        if len(ticks) <= most_ticks:
            break
    return Scale(low, high, ticks[:: math.ceil(len(ticks) / most_ticks)], unit, logarithmic=True)


def tick_text(value: float, unit: Unit) -> str:
    size = abs(value) * (100 if unit == "fraction" else 1)
    divisor, suffix = (10**6, "M") if size >= 10**6 else (10**3, "k") if size >= 10**4 else (1, "")
    rounded = Decimal(f"{size / divisor:.6g}")
    in_cents = unit == "usd" and not suffix and rounded.as_tuple().exponent == -1
    digits = f"{rounded:,.2f}" if in_cents else f"{rounded:,f}{suffix}"
    text = {"fraction": f"{digits}%", "usd": f"${digits}", "number": digits}[unit]
    return f"−{text}" if value < 0 else text
