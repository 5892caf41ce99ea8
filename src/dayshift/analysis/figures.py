"""A report's figures. They are the JSON too, so a field may be added, but never removed or renamed."""

from datetime import date
from typing import Any

import polars as pl
from pydantic import BaseModel

from dayshift.analysis.breakdowns import CheckRate, Point, Unscored
from dayshift.analysis.composite import Composite
from dayshift.analysis.pairs import Difference
from dayshift.analysis.rates import MEASURES, Measure, Rates
from dayshift.analysis.speed import Speed
from dayshift.analysis.spend import ResultSpend, Spend
from dayshift.store.plan import SuiteDisplay
from dayshift.tasks.suite import Metric


class Category(Rates):
    metrics: dict[str, float]


class _Name(BaseModel):
    model: str
    suite: str
    baseline: bool


class Result(ResultSpend, Rates, _Name):
    """One contestant on one suite. Its rates cover every cell, those of unranked categories included."""

    rank: int | None = None
    """None under the least coverage, and for a baseline beside models. Equal figures share a rank."""
    group: int | None = None
    """From 1. No two members of a group could be told apart."""
    frontier: bool = False
    """True if no ranked model is as good for less, or better for the same."""
    ranked_rates: Rates | None
    """The rates without the suite's unranked categories, if it has any."""
    pass_k: dict[int, float]
    flipped_cases: list[str]
    cut_replies: int
    unscored: list[Unscored]
    categories: dict[str, Category]
    checks: dict[str, CheckRate]
    metrics: dict[str, float]
    curves: dict[str, list[Point]]
    """By metric, against the metric that the suite names for it."""
    series: dict[str, list[Point]]
    private_gap: Difference | None
    """Public minus private, over the cases that were scored in both splits."""
    speed: Speed
    composite: Composite | None
    """Of model and endpoint together, where the suite asks for it. Never of a baseline."""

    @property
    def headline(self) -> Rates:
        """The rates by which it is ranked."""
        return self.ranked_rates or self

    @property
    def competes_on_cost(self) -> bool:
        """A ranked model of known cost. One whose requests all lack usage would look free."""
        priced = self.cost_per_case_usd is not None and self.calls_without_usage < self.calls
        return bool(self.rank) and priced and not self.baseline


class HeadToHead(Difference):
    """A is the higher in the ranking."""

    p_holm: float | None
    told_apart: bool


class SuiteSummary(SuiteDisplay):
    suite: str
    ranked_by: Measure
    scenarios: int
    cases: int
    head_to_head: list[HeadToHead]
    notes: list[str]

    def metric(self, name: str) -> Metric:
        """One that the suite did not declare is a plain number."""
        declared = (metric for metric in self.metrics if metric.name == name)
        return next(declared, None) or Metric(name=name, unit="number")


COLUMNS = {
    **dict.fromkeys(["model", "suite"], pl.String),
    "baseline": pl.Boolean,
    **dict.fromkeys(["rank", "group"], pl.Int64),
    "frontier": pl.Boolean,
    **dict.fromkeys(["assigned", "scored", "excluded", "aborted", "pending", "scenarios", "cases"], pl.Int64),
    **dict.fromkeys(["coverage", "goal_rate", "goal_low", "goal_high"], pl.Float64),
    **dict.fromkeys(
        ["strict_rate", "strict_low", "strict_high", "score", "score_low", "score_high"], pl.Float64
    ),
    **dict.fromkeys(["cut_replies", "calls", "calls_without_usage", "total_tokens"], pl.Int64),
    **dict.fromkeys(["cost_usd", "cost_low_usd", "unknown_cost_bound_usd", "reported_cost_usd"], pl.Float64),
    **dict.fromkeys(
        ["cost_per_observation_usd", "cost_per_case_usd", "cost_per_strict_success_usd"], pl.Float64
    ),
}


class Report(BaseModel):
    name: str
    min_coverage: float
    as_of: date | None
    results: list[Result]
    """Suite by suite, each in the order of its leaderboard."""
    suites: list[SuiteSummary]
    total: Spend
    """Of every request, whatever its role."""
    notes: list[str]

    def results_of(self, suite: str) -> list[Result]:
        return [result for result in self.results if result.suite == suite]

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def rows(self) -> list[dict[str, Any]]:
        """The results without their nested parts. Dollars are still exact."""
        rows = []
        for result in self.results:
            values = dict(result)
            for measure in MEASURES:
                values[f"{measure}_low"], values[f"{measure}_high"] = result.interval(measure) or (None, None)
            rows.append({column: values[column] for column in COLUMNS})
        return rows

    def frame(self) -> pl.DataFrame:
        """A row for each model and suite. Dollars are floats here, to sort and plot by."""
        return pl.DataFrame(self.rows(), schema=COLUMNS, strict=False)
