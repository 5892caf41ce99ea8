"""From a sample of cells to the total of the cells that are left."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dayshift.analysis.intervals import Floats, t_quantile

COVERAGE = 0.9
ONE_CELL_FACTOR = 3.0
"""A single cell shows no spread, so its range is this factor either way."""

Stratum = tuple[str, ...]
"""A category and a scenario, or the start of that pair."""


class Use(NamedTuple):
    """What one role's requests in one cell came to."""

    usd: float = 0
    low_usd: float = 0
    """With `high_usd`, the doubt about this very cell. A measured cell has none."""
    high_usd: float = 0
    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    busy_s: float = 0


class SampledCell(NamedTuple):
    stratum: Stratum
    by_role: Mapping[str, Use]


def project(sample: Sequence[SampledCell], role: str, left: Mapping[Stratum, int]) -> Use:
    """The total over the cells in `left`, whose `low_usd` and `high_usd` allow for the luck of the sample.

    A pilot is spread evenly, and a suite need not be, so each stratum is weighted by the cells it has left.
    """
    depth = _finest_depth(sample, left)
    uses: dict[Stratum, list[Use]] = defaultdict(list)
    for cell in sample:
        uses[cell.stratum[:depth]].append(cell.by_role.get(role, Use()))
    strata = [(np.array(uses[stratum]), cells) for stratum, cells in _merged(left, depth).items()]
    total = Use._make(np.sum([table.mean(axis=0) * cells for table, cells in strata], axis=0).tolist())
    usd_column = Use._fields.index("usd")
    factor = _range_factor([(table[:, usd_column], cells) for table, cells in strata], total.usd)
    return total._replace(low_usd=total.low_usd / factor, high_usd=total.high_usd * factor)


def _finest_depth(sample: Sequence[SampledCell], left: Mapping[Stratum, int]) -> int:
    """By scenario if each has the two cells that show a spread; or else by category; or else as one."""
    for depth in (2, 1):
        sampled = Counter(cell.stratum[:depth] for cell in sample)
        if all(sampled[stratum[:depth]] >= 2 for stratum in left):
            return depth
    return 0


def _merged(left: Mapping[Stratum, int], depth: int) -> Counter[Stratum]:
    merged: Counter[Stratum] = Counter()
    for stratum, cells in left.items():
        merged[stratum[:depth]] += cells
    return merged


def _range_factor(strata: list[tuple[Floats, int]], total: float) -> float:
    """A t interval on the logarithm of the total, since costs are skewed upwards and never negative."""
    if not total:
        return 1.0
    if len(strata[0][0]) == 1:
        return ONE_CELL_FACTOR
    variances, farthest = [], 0.0
    for usd, cells in strata:
        # Two errors add up: that of the sampled mean, and the scatter of the cells still to come.
        contributions = (usd - usd.mean()) ** 2 / (len(usd) - 1) * (cells**2 / len(usd) + cells)
        variances.append(contributions.sum())
        farthest = max(farthest, contributions.max())
    if not farthest:
        return 1.0
    # Satterthwaite (1946): a stratum that holds most of the doubt also sets the degrees of freedom.
    shares = np.array(variances) / sum(variances)
    degrees_of_freedom = 1 / (shares**2 / [len(usd) - 1 for usd, _ in strata]).sum()
    # Most samples of a long tail miss its dearest cells, so the farthest one that was seen counts twice.
    error = math.sqrt(sum(variances) + farthest)
    return math.exp(float(t_quantile(degrees_of_freedom, (1 + COVERAGE) / 2)) * error / total)
