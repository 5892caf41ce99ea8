"""What a report shows first: a leaderboard for each suite, then the total cost."""

from collections import defaultdict
from collections.abc import Iterator
from textwrap import shorten

from dayshift.analysis.figures import Report, Result, SuiteSummary
from dayshift.analysis.rates import Measure, Observation
from dayshift.dashboards.results_text import NOTHING, Section, by_model, figure, span, unit_of
from dayshift.phrases import counted
from dayshift.pricing.accounting import Cost
from dayshift.pricing.display import cost_notes, flagged

MAX_COSTS_EXPLAINED = 3
MAX_OBSERVATIONS_SHOWN = 10
MAX_REASON = 28
FRONTIER = "*"
RANKED_BY = {"strict": "strict rate", "goal": "goal rate", "score": "mean score"}


def label(result: Result) -> str:
    return f"{result.model} (script)" if result.baseline else result.model


def leaderboard(report: Report, suite: SuiteSummary) -> Section:
    results = report.results_of(suite.suite)
    columns = _columns(results, suite)
    blocks = [(result.group, result.baseline and not result.rank) for result in results]
    size = f"{counted(suite.scenarios, 'scenario')}, {counted(suite.cases, 'case')}"
    return Section(
        title=f"{suite.suite}: {size}, ranked by {RANKED_BY[suite.ranked_by]}",
        header=list(columns),
        rows=[list(row) for row in zip(*columns.values(), strict=True)],
        notes=[*suite.notes, *_legend(results, suite), *_remarks(results, report.min_coverage)],
        names=1,
        breaks={index for index in range(1, len(blocks)) if blocks[index] != blocks[index - 1]},
    )


def closing(report: Report) -> Section:
    notes = list(report.notes)
    roles: dict[str, Cost] = defaultdict(Cost)
    for line in (line for result in report.results for line in result.roles):
        roles[f"{line.role} ({line.callee})"] += line.cost
    for role, cost in roles.items():
        notes.append(" ".join([f"Cost of the {role}: {flagged(cost)}.", *cost_notes(cost)]))
    if report.total.calls:
        notes.append(_total(report, list(roles.values())))
    return Section(notes=notes)


def _total(report: Report, roles: list[Cost]) -> str:
    total = report.total
    used = f"{counted(total.calls, 'request')} and {counted(total.total_tokens, 'token')}"
    priced = f", at the tariffs of {report.as_of}" if report.as_of else ""
    lines = [*roles, *(result.cost for result in report.results)]
    known = sum((cost for cost in lines if cost.usd is not None), Cost())
    part = f" Those with a price came to {flagged(known)}." if total.cost_usd is None and known.usd else ""
    return f"Total cost: {flagged(total.cost)} for {used}{priced}.{part}"


def _columns(results: list[Result], suite: SuiteSummary) -> dict[str, list[str]]:
    measure, unit = suite.ranked_by, unit_of(suite.ranked_by, suite.score_unit)
    rates = [result.headline for result in results]
    columns = {"#": [str(result.rank or NOTHING) for result in results], "Model": [*map(label, results)]}
    if _groups(results) > 1:
        columns["Group"] = [str(result.group or NOTHING) for result in results]
    columns[measure.title()] = [figure(each.value(measure), unit) for each in rates]
    columns["95% CI"] = [span(each.interval(measure), unit) if each.scored else NOTHING for each in rates]
    for other in _measures(results, suite)[1:]:
        columns[other.title()] = [figure(each.value(other)) for each in rates]
    columns["Scored"] = [f"{each.scored}/{each.assigned}" for each in rates]
    if any(result.cost_usd or (result.calls and not result.baseline) for result in results):
        columns |= _cost_column(results)
    return columns


def _cost_column(results: list[Result]) -> dict[str, list[str]]:
    """Totals, unless some contestants made more observations than others."""
    uneven = len({len(result.observations) for result in results}) > 1
    mark = FRONTIER if _shows_frontier(results) else ""
    amounts = [
        (mark if result.frontier else "") + flagged(result.cost, len(result.observations) if uneven else 1)
        for result in results
    ]
    return {"Cost/obs" if uneven else "Cost": amounts}


def observations(report: Report, suite: SuiteSummary) -> Section:
    """Each observation's own rates, where there are several."""
    results = report.results_of(suite.suite)
    numbers = sorted({each.observation for result in results for each in result.observations})
    if not 1 < len(numbers) <= MAX_OBSERVATIONS_SHOWN:
        return Section()
    measures = _measures(results, suite)
    rows = []
    for result in results:
        own = {each.observation: _observation(each, measures, suite) for each in result.headline.observations}
        rows.append([label(result), *(own.get(number, NOTHING) for number in numbers)])
    header = ["Model", *(f"Observation {number}" for number in numbers)]
    return Section(f"{suite.suite}: {' / '.join(measures)} by observation (cells scored)", header, rows)


def _observation(observation: Observation, measures: list[Measure], suite: SuiteSummary) -> str:
    values = {"strict": observation.strict_rate, "goal": observation.goal_rate, "score": observation.score}
    shown = [f"{figure(values[measure], unit_of(measure, suite.score_unit)):>6}" for measure in measures]
    return f"{' / '.join(shown)} ({observation.scored})".lstrip()


def _measures(results: list[Result], suite: SuiteSummary) -> list[Measure]:
    """The one that ranks, then those of the two rates that the results have."""
    rates: tuple[Measure, ...] = ("strict", "goal")
    given = [rate for rate in rates if any(result.value(rate) is not None for result in results)]
    return list(dict.fromkeys([suite.ranked_by, *given]))


def _groups(results: list[Result]) -> int:
    return max(result.group or 0 for result in results)


def _shows_frontier(results: list[Result]) -> bool:
    priced = [result for result in results if result.rank and result.cost_usd is not None]
    return len(priced) > 1 and any(result.frontier for result in priced)


def _legend(results: list[Result], suite: SuiteSummary) -> Iterator[str]:
    if any(result.ranked_rates for result in results):
        yield f"Left out of these rates, as a control: {', '.join(suite.unranked_categories)}."
    if _groups(results) > 1:
        yield "No two in one group could be told apart (paired tests with Holm's correction)."
    elif any(pair.p_value is not None for pair in suite.head_to_head):
        yield "No two of the ranked could be told apart (paired tests with Holm's correction)."
    if _shows_frontier(results):
        yield f"{FRONTIER} On the frontier: no model here is as good for less per case."


def _remarks(results: list[Result], min_coverage: float) -> list[str]:
    remarks = []
    marked = [result for result in results if result.cost_notes and result.cost_usd is not None]
    pooled = marked if len(marked) > MAX_COSTS_EXPLAINED else []
    for result in results:
        if result.headline.coverage < min_coverage:
            remarks.append((result.model, f"Not ranked, with under {100 * min_coverage:g}% of cells scored."))
        if result.cut_replies:
            cut = counted(result.cut_replies, "reply was", "replies were")
            remarks.append((result.model, f"{cut} cut at the output limit, and scored."))
        if not (pooled and result.cost_usd is not None):
            remarks += [(result.model, note) for note in result.cost_notes]
    together = cost_notes(sum((result.cost for result in pooled), Cost()))
    return by_model(remarks) + [f"{len(pooled)} models together: {note}" for note in together]


def unscored(report: Report, suite: SuiteSummary) -> Section:
    rows = []
    for result in report.results_of(suite.suite):
        rates = result.headline
        bounds = rates.bounds(suite.ranked_by)
        # Rounded down, so that 99.6% does not read as complete.
        lead = [
            label(result),
            f"{100 * rates.scored // rates.assigned}%",
            span(bounds) if bounds else NOTHING,
        ]
        for each in result.unscored:
            reason = f": {shorten(each.reason, MAX_REASON, placeholder='…')}" if each.reason else ""
            rows.append([*lead, f"{each.cells:,} {each.status}{reason}"])
            lead = [""] * len(lead)
    title = f"{suite.suite}: unscored cells, and the rate had they all failed or all passed"
    return Section(title, ["Model", "Covered", "Bounds", "Cells"], rows)
