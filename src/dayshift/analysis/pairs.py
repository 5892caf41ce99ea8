"""Paired differences between contestants, on the cases that both have scored."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl
from pydantic import BaseModel

from dayshift.analysis.intervals import ALPHA, Floats, mean_error, rate_difference_error, t_interval
from dayshift.analysis.power import detectable_from_error
from dayshift.analysis.rates import IS_SCORED, Interval, Measure
from dayshift.analysis.significance import paired_t, sign_flip, smallest_sign_flip_p


class Difference(BaseModel):
    """A minus B. A case counts once, as its mean over the observations that were scored."""

    model_a: str
    model_b: str
    cases: int
    scenarios: int
    mean_a: float | None = None
    mean_b: float | None = None
    difference: float | None = None
    interval: Interval | None = None
    """None with fewer than two scenarios, as are the next three."""
    p_value: float | None = None
    test: Literal["exact sign-flip", "approximate sign-flip", "paired t"] | None = None
    detectable_difference: float | None = None
    """Also None where there are too few scenarios for the test to show anything."""


class CaseMeans:
    """One suite's results as a matrix of contestants by cases, so that hundreds of pairs are cheap."""

    def __init__(self, cells: pl.DataFrame, models: Sequence[str], measure: Measure) -> None:
        scored = cells.select("model", "case", "scenario", "status", measure).filter(
            IS_SCORED, pl.col("model").is_in(models), pl.col(measure).is_not_null()
        )
        cases = scored.group_by("case").agg(pl.col("scenario").min()).sort("case").with_row_index("column")
        means = scored.group_by("model", "case").agg(pl.col(measure).mean()).join(cases, on="case")
        self.measure = measure
        self.cases = cases.select("case", "scenario")
        self.values: dict[str, Floats] = {model: np.full(cases.height, np.nan) for model in models}
        for (model,), rows in means.group_by("model"):
            self.values[model][rows["column"].to_numpy()] = rows[measure].to_numpy()
        self._scenario = cases["scenario"].rank("dense").to_numpy()

    def difference(self, model_a: str, model_b: str) -> Difference:
        gaps = self.values[model_a] - self.values[model_b]
        joint = ~np.isnan(gaps)
        sizes = np.bincount(self._scenario[joint])
        totals = np.bincount(self._scenario[joint], gaps[joint])[sizes > 0].astype(float)
        found = Difference(model_a=model_a, model_b=model_b, cases=int(joint.sum()), scenarios=len(totals))
        if found.cases:
            found.mean_a = float(self.values[model_a][joint].mean())
            found.mean_b = float(self.values[model_b][joint].mean())
            found.difference = float(gaps[joint].mean())
        if found.scenarios > 1:
            add_test = _add_paired_t if self.measure == "score" else _add_sign_flip
            add_test(found, totals, sizes[sizes > 0].astype(float))
        return found


def _add_paired_t(found: Difference, totals: Floats, sizes: Floats) -> None:
    difference = totals.sum() / sizes.sum()
    error, degrees_of_freedom = mean_error(totals / sizes, sizes)
    low, high = t_interval(difference, error, degrees_of_freedom)
    found.interval = float(low), float(high)
    found.p_value, found.test = paired_t(difference, float(error), float(degrees_of_freedom)), "paired t"
    found.detectable_difference = detectable_from_error(float(error), float(degrees_of_freedom))


def _add_sign_flip(found: Difference, totals: Floats, sizes: Floats) -> None:
    error, degrees_of_freedom = rate_difference_error(totals / sizes, sizes)
    low, high = t_interval(totals.sum() / sizes.sum(), error, degrees_of_freedom)
    found.interval = max(float(low), -1), min(float(high), 1)
    found.p_value, exact = sign_flip(totals)
    found.test = "exact sign-flip" if exact else "approximate sign-flip"
    detectable = detectable_from_error(float(error), float(degrees_of_freedom))
    if smallest_sign_flip_p(found.scenarios) <= ALPHA and detectable <= 1:
        found.detectable_difference = detectable
