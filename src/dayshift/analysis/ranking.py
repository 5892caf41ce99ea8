"""One suite's leaderboard: its order, the groups that cannot be told apart, and the cost-quality frontier."""

import math
from collections.abc import Sequence
from itertools import combinations

import polars as pl

from dayshift.analysis.figures import HeadToHead, Result
from dayshift.analysis.intervals import ALPHA
from dayshift.analysis.pairs import CaseMeans
from dayshift.analysis.rates import IS_SCORED, MEASURES, Measure
from dayshift.analysis.significance import holm, smallest_sign_flip_p
from dayshift.store.plan import SuiteDisplay


def ranking_measure(cells: pl.DataFrame, display: SuiteDisplay) -> Measure:
    """The strict rate, unless the suite is scored in other units or some outside results lack it."""
    if display.score_unit != "fraction":
        return "score"
    scored = cells.select("status", *MEASURES).filter(IS_SCORED)
    return min(MEASURES, key=lambda measure: scored[measure].null_count())


def ranked_cells(cells: pl.DataFrame, display: SuiteDisplay) -> pl.DataFrame:
    """The cells outside the suite's unranked categories, or all of them if that leaves none."""
    if not display.unranked_categories:
        return cells
    kept = cells.filter(~pl.col("category").is_in(display.unranked_categories).fill_null(False))
    return kept if kept.height else cells


def rank(results: Sequence[Result], measure: Measure, min_coverage: float) -> list[Result]:
    """Sets each `rank`, and gives the ranked first, then baselines, then those with too little coverage."""

    def merit(result: Result) -> list[float]:
        values = (result.headline.value(each) for each in (measure, "strict", "goal"))
        return [math.inf if value is None else -value for value in values]

    def covered(result: Result) -> bool:
        return result.headline.value(measure) is not None and result.headline.coverage >= min_coverage

    has_models = not all(result.baseline for result in results)
    ordered = sorted(
        results, key=lambda r: (not covered(r), r.baseline, merit(r), r.model.casefold(), r.model)
    )
    ranked = [result for result in ordered if covered(result) and not (result.baseline and has_models)]
    merits = [merit(result) for result in ranked]
    for result, own in zip(ranked, merits, strict=True):
        result.rank = merits.index(own) + 1
    return ordered


def head_to_head(cells: pl.DataFrame, ranked: Sequence[Result], measure: Measure) -> list[HeadToHead]:
    models = [result.model for result in ranked]
    means = CaseMeans(cells, models, measure)
    pairs = [means.difference(higher, lower) for higher, lower in combinations(models, 2)]
    adjusted = iter(holm([pair.p_value for pair in pairs if pair.p_value is not None]))
    found = []
    for pair in pairs:
        p_holm = None if pair.p_value is None else next(adjusted)
        found.append(
            HeadToHead(**dict(pair), p_holm=p_holm, told_apart=p_holm is not None and p_holm <= ALPHA)
        )
    return found


def mark_groups(ranked: Sequence[Result], pairs: Sequence[HeadToHead]) -> None:
    """Going down the ranking, a new group starts at the first model that is told apart from a member."""
    apart = {(pair.model_a, pair.model_b) for pair in pairs if pair.told_apart}
    group = 1
    members: list[str] = []
    for result in ranked:
        if any((member, result.model) in apart for member in members):
            group, members = group + 1, []
        members.append(result.model)
        result.group = group


def mark_frontier(ranked: Sequence[Result], measure: Measure) -> None:
    """By cost per case, which is fair to a model with fewer observations. Unknown costs take no part."""
    points = {
        result.model: (-(result.cost_per_case_usd or 0), result.headline.value(measure) or 0)
        for result in ranked
        if result.competes_on_cost
    }
    for result in ranked:
        if own := points.get(result.model):
            rivals = (other for other in points.values() if other != own)
            result.frontier = not any(thrift >= own[0] and quality >= own[1] for thrift, quality in rivals)


def too_few_to_separate(pairs: Sequence[HeadToHead]) -> list[str]:
    """Says so if even a clean sweep of the scenarios would not have survived Holm's correction."""
    tested = [pair for pair in pairs if pair.test not in (None, "paired t")]
    scenarios = max((pair.scenarios for pair in tested), default=0)
    if not tested or smallest_sign_flip_p(scenarios) * len(tested) <= ALPHA:
        return []
    among = f" among {len(tested):,} pairs" if len(tested) > 1 else ""
    return [f"With {scenarios} scenarios, no difference could have been shown{among}, however large."]
