"""How far a grader and the people who rated the same cells agree."""

from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from pydantic import BaseModel

GRADER = "grader"

Verdicts = Mapping[str, bool]
"""Pass or fail, by cell."""


class Pair(BaseModel):
    first: str
    second: str
    cells: int
    """Those on which both gave a verdict."""
    both_pass: int
    both_fail: int
    only_first_passes: int
    only_second_passes: int
    agreement: float
    kappa: float | None
    """Null if both gave one and the same verdict throughout."""


class Dispute(BaseModel):
    cell: str
    verdicts: dict[str, bool]
    notes: str


class Agreement(BaseModel):
    grader: str
    pairs: list[Pair]
    disputed: list[Dispute]


def verdicts_in(cell: Mapping[str, Any]) -> dict[str, bool]:
    """What each grader made of a scored row of `cells`: strict, goal, checks, and metrics that are 0 or 1."""
    metrics = {each["name"]: bool(each["value"]) for each in cell["metrics"] if each["value"] in (0, 1)}
    checks = {check["name"]: check["passed"] for check in cell["checks"]}
    return {"strict": cell["strict"], "goal": cell["goal"]} | metrics | checks


def measure_agreement(
    grader: str, graded: Verdicts, ratings: Mapping[str, Verdicts], notes: Mapping[str, str]
) -> Agreement:
    """The grader against each rater, then the raters against each other."""
    judges = {GRADER: graded, **ratings}
    pairs = [
        _pair(first, second, [(judges[first][cell], judges[second][cell]) for cell in shared])
        for first, second in combinations(judges, 2)
        if (shared := judges[first].keys() & judges[second].keys())
    ]
    disputed = []
    for cell in sorted(graded):
        verdicts = {name: given[cell] for name, given in judges.items() if cell in given}
        if len(set(verdicts.values())) > 1:
            disputed.append(Dispute(cell=cell, verdicts=verdicts, notes=notes.get(cell, "")))
    return Agreement(grader=grader, pairs=pairs, disputed=disputed)


def _pair(first: str, second: str, verdicts: list[tuple[bool, bool]]) -> Pair:
    """Kappa is from Cohen (1960), "A coefficient of agreement for nominal scales"."""
    counts, cells = Counter(verdicts), len(verdicts)
    observed = (counts[True, True] + counts[False, False]) / cells
    first_rate, second_rate = (sum(side) / cells for side in zip(*verdicts, strict=True))
    by_chance = first_rate * second_rate + (1 - first_rate) * (1 - second_rate)
    return Pair(
        first=first,
        second=second,
        cells=cells,
        both_pass=counts[True, True],
        both_fail=counts[False, False],
        only_first_passes=counts[True, False],
        only_second_passes=counts[False, True],
        agreement=observed,
        kappa=(observed - by_chance) / (1 - by_chance) if by_chance < 1 else None,
    )
