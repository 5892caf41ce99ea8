"""How close the forecast comes after a pilot, over simulated campaigns whose true cost is known.

python benchmarks/forecast_quality.py
"""

import itertools
import statistics
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from dayshift import Case, Grade, Suite
from dayshift.analysis.dataset import Dataset
from dayshift.campaigns.forecast import forecast
from dayshift.campaigns.loading import load_plan
from dayshift.store.tables import schema_of

CELLS = 2000
SCENARIOS = 40
CATEGORIES = 4
MEDIAN_TOKENS = 10_000
USD_PER_MILLION = 10


class Simulated(Suite):
    """Gives the plan its cases. None is played: what each cell uses is drawn."""

    name = "simulated"

    def cases(self):
        for number in range(CELLS):
            scenario = number % SCENARIOS
            yield Case(id=str(number), scenario=str(scenario), category=str(scenario % CATEGORIES))

    async def play(self, case, episode):
        return None

    def grade(self, case, outcome):
        return Grade(goal=True)


class Quality(NamedTuple):
    median_error: float
    coverage: float
    median_width: float
    """Of the range, as a fraction of the true cost."""


def measure(campaigns: int, pilot: int, scenario_share: float = 0) -> Quality:
    """A cell's cost is lognormal with σ = 1. `scenario_share` of that variance is common to its scenario."""
    model = {"model": "openai/simulated", "base_url": "http://127.0.0.1:9/v1"}
    tariff = {"input": 0, "output": USD_PER_MILLION}
    plan = load_plan({"models": [model | {"tariff": tariff}], "suites": [__file__]}, need_keys=False)
    cells = _pilot_cells(plan, pilot)
    scenarios = [int(case.scenario) for _, case in plan.cells(model["model"])]
    errors, held, widths = [], [], []
    for seed in range(campaigns):
        chance = np.random.default_rng(seed)
        common = chance.normal(0, scenario_share**0.5, SCENARIOS)[scenarios]
        tokens = (MEDIAN_TOKENS * chance.lognormal(common, (1 - scenario_share) ** 0.5)).astype(int)
        truth = tokens.sum() * USD_PER_MILLION / 1e6
        total = forecast(plan, own=Dataset("pilot", cells, _calls(cells, tokens[:pilot]))).total
        errors.append(abs(float(total.cost_usd) / truth - 1))
        held.append(total.low_usd <= truth <= total.high_usd)
        widths.append(float(total.high_usd - total.low_usd) / truth)
    return Quality(statistics.median(errors), sum(held) / campaigns, statistics.median(widths))


def _pilot_cells(plan, pilot: int) -> pl.DataFrame:
    (model,) = plan.models.values()
    shared = {
        "status": "scored",
        "model_digest": model.digest,
        "suite_digest": plan.suites["simulated"].digest,
    }
    rows = [
        cell._asdict()
        | shared
        | {"scenario": case.scenario, "category": case.category, "case_digest": case.digest}
        for cell, case in itertools.islice(plan.cells(model.name), pilot)
    ]
    return pl.DataFrame(rows, schema=schema_of("cells"))


def _calls(cells: pl.DataFrame, tokens) -> pl.DataFrame:
    calls = cells.select("model", "suite", "case", "observation", callee="model").with_columns(
        role=pl.lit("model"), started_at=datetime.now(UTC), input_tokens=1, output_tokens=tokens
    )
    return pl.concat([pl.DataFrame(schema=schema_of("calls")), calls], how="diagonal_relaxed")


def main() -> None:
    print("| Pilot | Variance shared in a scenario | Median error | Range holds the cost | Median width |")
    print("|---|---|---|---|---|")
    for pilot, share in [(200, 0), (200, 0.5), (20, 0), (20, 0.5)]:
        error, coverage, width = measure(200, pilot, share)
        print(f"| {pilot} | {share:.0%} | {error:.1%} | {coverage:.1%} | {width:.0%} |")


if __name__ == "__main__":
    main()
