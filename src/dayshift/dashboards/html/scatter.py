"""Quality against cost, laid out once for a desktop and once for a phone."""

from collections.abc import Sequence
from dataclasses import dataclass

from dayshift.analysis.figures import Result, SuiteSummary
from dayshift.dashboards.html.labels import Box, Label, Spot, place_labels
from dayshift.dashboards.html.scales import linear, logarithmic
from dayshift.dashboards.results_text import one_line, unit_of

WIDE, NARROW = 1040, 340
LEFT, RIGHT, TOP, BOTTOM = 50, 6, 26, 44
FREE_COLUMN = 44
MAX_NAME = 30
MAX_NAMES = {WIDE: 40, NARROW: 8}
MAX_LABELS = 80


@dataclass(frozen=True)
class Dot:
    result: Result
    x: float
    y: float
    label: Label | None
    key: int | None
    """The number that stands for its name, where names would crowd."""


@dataclass(frozen=True)
class Scatter:
    width: int
    height: int
    area: Box
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    dots: list[Dot]

    @property
    def frontier(self) -> str:
        """A staircase: the best that each budget buys."""
        steps = sorted((dot.x, dot.y) for dot in self.dots if dot.result.frontier)
        moves = [f"H{x:.1f}V{y:.1f}" if index else f"M{x:.1f} {y:.1f}" for index, (x, y) in enumerate(steps)]
        return f"{''.join(moves)}H{self.area.right}" if moves else ""


def has_a_place(result: Result) -> bool:
    """A model whose requests all lack usage would look free."""
    priced = result.cost_per_case_usd is not None and result.calls_without_usage < result.calls
    return bool(result.rank) and priced and not result.baseline


def scatters(results: Sequence[Result], suite: SuiteSummary) -> dict[str, Scatter]:
    """By the CSS class that shows each. Empty with fewer than two models to compare."""
    shown = [result for result in results if has_a_place(result)]
    if len(shown) < 2:
        return {}
    height = min(600, 300 + 10 * len(shown))
    return {"wide": _scatter(shown, suite, WIDE, height), "narrow": _scatter(shown, suite, NARROW, height)}


def _scatter(results: list[Result], suite: SuiteSummary, width: int, height: int) -> Scatter:
    area = Box(LEFT, TOP, width - RIGHT, height - BOTTOM)
    costs = [float(result.cost_per_case_usd or 0) for result in results]
    qualities = [result.headline.value(suite.ranked_by) or 0 for result in results]
    across = logarithmic(filter(None, costs), "usd", most_ticks=4 if width == NARROW else 10)
    up = linear(qualities, unit_of(suite.ranked_by, suite.score_unit), steps=7)
    # A log axis has no zero, so what is free stands in a column of its own.
    start = area.left + (0 if all(costs) else FREE_COLUMN)

    def x_of(cost: float) -> float:
        return start + across.share(cost) * (area.right - start) if cost else area.left + FREE_COLUMN / 3

    def y_of(share: float) -> float:
        return area.bottom - 12 - share * (area.bottom - area.top - 24)

    x_ticks = [(x_of(tick), text) for tick, (_, text) in zip(across.ticks, across.marks(), strict=True)]
    x_ticks = [*([] if all(costs) else [(x_of(0), "free")]), *(x_ticks if any(costs) else [])]
    spots = [(x_of(cost), y_of(up.share(quality))) for cost, quality in zip(costs, qualities, strict=True)]
    y_ticks = [(y_of(share), text) for share, text in up.marks()]
    return Scatter(width, height, area, x_ticks, y_ticks, _dots(results, spots, area, MAX_NAMES[width]))


def _dots(results: list[Result], spots: list[Spot], area: Box, most_names: int) -> list[Dot]:
    """Names for all if they fit, or else for the frontier, or else for none."""
    order = sorted(range(len(results)), key=lambda index: not results[index].frontier)
    frontier = {index for index in order if results[index].frontier}
    labelled = order[:MAX_LABELS]
    for named in (set(order), frontier, set()):
        if len(named) > most_names:
            continue
        texts = [_short(results[index].model) if index in named else str(index + 1) for index in labelled]
        labels = place_labels([spots[index] for index in labelled], texts, area)
        if all(labels):
            break
    placed = dict(zip(labelled, labels, strict=True))
    return [
        Dot(result, *spots[index], placed.get(index), None if index in named else index + 1)
        for index, result in enumerate(results)
    ]


def _short(name: str) -> str:
    """Both ends stay, since names tend to differ at either."""
    name = one_line(name)
    return name if len(name) <= MAX_NAME else f"{name[:9]}…{name[10 - MAX_NAME :]}"
