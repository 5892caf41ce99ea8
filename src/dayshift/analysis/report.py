"""From a dataset to its report. Suites are never blended: each has a leaderboard of its own."""

from collections import defaultdict
from datetime import date

import polars as pl

from dayshift.analysis import breakdowns, caveats, ranking
from dayshift.analysis.composite import composites
from dayshift.analysis.dataset import Dataset
from dayshift.analysis.figures import Category, Report, Result, SuiteSummary
from dayshift.analysis.pairs import CaseMeans, Difference
from dayshift.analysis.rates import RESULT, Key, Measure, rates_by
from dayshift.analysis.speed import Speed, speeds
from dayshift.analysis.spend import Accounts
from dayshift.store.plan import SuiteDisplay
from dayshift.tasks.freezing import PRIVATE_SUFFIX

MIN_COVERAGE = 0.8


def build_report(
    dataset: Dataset, *, min_coverage: float = MIN_COVERAGE, as_of: date | None = None
) -> Report:
    """With `as_of`, every request is priced by the tariffs of that day."""
    accounts, speed = Accounts(dataset, as_of), speeds(dataset.calls)
    results, summaries = [], []
    for suite, cells in dataset.by_suite().items():
        display = dataset.display(suite)
        measure = ranking.ranking_measure(cells, display)
        unordered = _results(dataset, cells, display, measure, accounts, speed)
        ordered = ranking.rank(unordered, measure, min_coverage)
        results += ordered
        summaries.append(_leaderboard(suite, cells, display, measure, ordered))
    return Report(
        name=dataset.name,
        min_coverage=min_coverage,
        as_of=as_of,
        results=results,
        suites=summaries,
        total=accounts.total(),
        notes=list(dataset.notes),
    )


def _results(
    dataset: Dataset,
    cells: pl.DataFrame,
    display: SuiteDisplay,
    measure: Measure,
    accounts: Accounts,
    speed: dict[Key, Speed],
) -> list[Result]:
    counted = ranking.ranked_cells(cells, display)
    ranked_rates = rates_by(counted, RESULT, display.score_unit) if counted.height < cells.height else {}
    passes = breakdowns.passes_by_case(cells)
    pass_k, flipped = breakdowns.pass_k(passes), breakdowns.flipped_cases(passes)
    cut, unscored = breakdowns.cut_replies(cells), breakdowns.unscored_by_reason(cells)
    checks, metrics = breakdowns.check_rates(cells), breakdowns.metric_means(cells, RESULT)
    curves, series = breakdowns.metric_curves(cells, display.metrics), breakdowns.mean_series(cells)
    categories, gaps = _categories(cells, display), _private_gaps(counted, measure)
    composite = composites(cells, dataset.calls) if display.composite else {}
    results = []
    for key, rates in rates_by(cells, RESULT, display.score_unit).items():
        model, suite = key
        result = Result(
            model=model,
            suite=suite,
            baseline=model in dataset.baselines,
            **dict(rates),
            **dict(accounts.of_result(model, suite, rates)),
            ranked_rates=ranked_rates.get(key),
            pass_k=pass_k.get(key, {}),
            flipped_cases=flipped.get(key, []),
            cut_replies=cut[key],
            unscored=unscored.get(key, []),
            categories=categories.get(key, {}),
            checks=checks.get(key, {}),
            metrics=metrics.get(key, {}),
            curves=curves.get(key, {}),
            series=series.get(key, {}),
            private_gap=gaps.get(key),
            speed=speed.get(key, Speed()),
            composite=None if model in dataset.baselines else composite.get(key),
        )
        results.append(result)
    return results


def _categories(cells: pl.DataFrame, display: SuiteDisplay) -> dict[Key, dict[str, Category]]:
    keys = [*RESULT, "category"]
    named = cells.filter(pl.col("category") != "")
    metrics = breakdowns.metric_means(named, keys)
    found: dict[Key, dict[str, Category]] = defaultdict(dict)
    for key, rates in rates_by(named, keys, display.score_unit).items():
        found[key[:2]][key[2]] = Category(**dict(rates), metrics=metrics.get(key, {}))
    return found


def _private_gaps(cells: pl.DataFrame, measure: Measure) -> dict[Key, Difference]:
    """Sets the two splits side by side as if they were contestants: each private case has a public twin."""
    if not (cells["split"] == "private").any():
        return {}
    gaps = {}
    for key, own in cells.group_by(RESULT):
        twins = own.with_columns(model="split", case=pl.col("case").str.strip_suffix(PRIVATE_SUFFIX))
        gap = CaseMeans(twins, ["public", "private"], measure).difference("public", "private")
        if gap.cases:
            gaps[key] = gap
    return gaps


def _leaderboard(
    suite: str, cells: pl.DataFrame, display: SuiteDisplay, measure: Measure, ordered: list[Result]
) -> SuiteSummary:
    """Marks the groups and the frontier in `ordered`, and sums the suite up."""
    ranked = [result for result in ordered if result.rank]
    pairs = ranking.head_to_head(ranking.ranked_cells(cells, display), ranked, measure)
    ranking.mark_groups(ranked, pairs)
    ranking.mark_frontier(ranked, measure)
    scored_scenarios = max(result.headline.scenarios for result in ordered)
    # Where a rate ranks, the scores beside it may be in any unit, though none was declared.
    if display.score_unit == "fraction" and measure != "score" and not cells["score"].is_between(0, 1).all():
        display = display.model_copy(update={"score_unit": "number"})
    return SuiteSummary(
        **dict(display),
        suite=suite,
        ranked_by=measure,
        scenarios=cells["scenario"].n_unique(),
        cases=cells["case"].n_unique(),
        head_to_head=pairs,
        notes=[
            *caveats.mismatches(cells),
            *caveats.few_scenarios(scored_scenarios),
            *ranking.too_few_to_separate(pairs),
        ],
    )
