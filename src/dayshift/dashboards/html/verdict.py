"""The first screen's answer for one suite: which model, how sure, at what cost."""

from collections.abc import Sequence
from dataclasses import dataclass

from dayshift.analysis.figures import HeadToHead, Result, SuiteSummary
from dayshift.phrases import counted, some_of


@dataclass(frozen=True)
class Verdict:
    leader: Result
    certainty: str
    thrifty: Result | None
    """The cheapest model of the first group, if it is known to cost less than the leader."""
    gap: HeadToHead | None
    """The leader minus that model."""


def verdict(results: Sequence[Result], suite: SuiteSummary) -> Verdict | None:
    """None if nobody is ranked."""
    ranked = [result for result in results if result.rank]
    if not ranked:
        return None
    leader = ranked[0]
    pairs = {pair.model_b: pair for pair in suite.head_to_head if pair.model_a == leader.model}
    # A cost that leaves requests out is no ground for calling a model the cheapest.
    priced = [
        each for each in ranked if each.group == 1 and each.competes_on_cost and not each.calls_without_usage
    ]
    cheapest = min(priced, key=lambda result: result.cost_per_case_usd or 0, default=None)
    if cheapest and (cheapest.cost_per_case_usd or 0) >= (leader.cost_per_case_usd or 0):
        cheapest = None
    gap = pairs.get(cheapest.model) if cheapest else None
    return Verdict(leader, _certainty(ranked, pairs), cheapest, gap)


def _certainty(ranked: Sequence[Result], pairs: dict[str, HeadToHead]) -> str:
    kind = "script" if ranked[0].baseline else "model"
    if len(ranked) == 1:
        return f"The only {kind} ranked, so there is nothing to compare it with."
    if all(pair.p_value is None for pair in pairs.values()):
        return "There are too few shared scenarios to test it against the others."
    close = [name for name, pair in pairs.items() if not pair.told_apart]
    if not close:
        others = ranked[1].model if len(pairs) == 1 else f"every other {kind} ranked"
        return f"A clear lead: it was told apart from {others}."
    tied = sum(result.rank == 1 for result in ranked) - 1
    standing = f"Tied for first with {counted(tied, 'other')}" if tied else "Not a clear lead"
    rivals = some_of(close) if len(close) <= 3 else f"{len(close)} of the {len(pairs)} other {kind}s"
    return f"{standing}: it could not be told apart from {rivals}."
