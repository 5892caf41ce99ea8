"""Finds a place for each point's label, clear of the points, the lines and the other labels."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

# Labels are set in an 11px monospaced font, so their width is known without a browser.
CHARACTER_WIDTH = 6.7
HEIGHT = 14
POINT_RADIUS = 6
CLEARANCE = 12
"""Nearer than this to another point, a label needs a leader to show whose it is."""
DISTANCES = (9, 17, 27, 39, 53, 69, 87, 107)
DEGREES = (0, 180, 90, 270, 135, 45, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250)
LEADER_PROBE_STEP = 5

Spot = tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def contains(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom


class Label(NamedTuple):
    text: str
    box: Box
    leader: Spot | None
    """Where a line from the point ends, if the label could not stand right beside it."""


def place_labels(
    spots: Sequence[Spot], texts: Sequence[str], area: Box, lines: Sequence[Box]
) -> list[Label | None]:
    """Earlier labels get the better places. None for one that fits nowhere."""
    taken = [*lines, *(_around(spot, POINT_RADIUS) for spot in spots)]
    leaders: list[Box] = []
    labels: list[Label | None] = []
    for spot, text in zip(spots, texts, strict=True):
        neighbours = [_around(other, CLEARANCE) for other in spots if other != spot]
        places = (
            each for each in _places(spot, text) if each.leader or not any(map(each.box.overlaps, neighbours))
        )
        label = _first_free(spot, places, area, [*taken, *leaders], [each.box for each in labels if each])
        labels.append(label)
        if label:
            taken.append(label.box)
            leaders += _leader_probes(spot, label)
    return labels


def _first_free(
    spot: Spot, places: Iterator[Label], area: Box, taken: list[Box], written: list[Box]
) -> Label | None:
    """The nearest free place whose leader crosses no other label."""
    for label in places:
        if area.contains(label.box) and not any(map(label.box.overlaps, taken)):
            probes = _leader_probes(spot, label)
            if not any(probe.overlaps(box) for probe in probes for box in written):
                return label
    return None


def _places(spot: Spot, text: str) -> Iterator[Label]:
    width = cell_len(text) * CHARACTER_WIDTH + 4
    for distance in DISTANCES:
        for degrees in DEGREES:
            across, up = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            x, y = spot[0] + distance * across, spot[1] - distance * up
            if degrees in (90, 270):
                left, top = x - width / 2, y - HEIGHT * (up > 0)
            else:
                left, top = x - width * (across < 0), y - HEIGHT * (1 + up) / 2
            leader = (x, y) if distance > DISTANCES[0] else None
            yield Label(text, Box(left, top, left + width, top + HEIGHT), leader)


def _leader_probes(spot: Spot, label: Label) -> list[Box]:
    if label.leader is None:
        return []
    count = math.ceil(math.dist(spot, label.leader) / LEADER_PROBE_STEP)
    across, down = (label.leader[0] - spot[0]) / count, (label.leader[1] - spot[1]) / count
    return [_around((spot[0] + across * step, spot[1] + down * step), 1) for step in range(2, count)]


def _around(spot: Spot, radius: float) -> Box:
    return Box(spot[0] - radius, spot[1] - radius, spot[0] + radius, spot[1] + radius)
