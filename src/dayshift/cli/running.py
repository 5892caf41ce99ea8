"""What the commands that spend money share: the question before, and the last screen."""

import sys
from decimal import Decimal

import typer

from dayshift.api import Conducted, Narrator, conduct, forecast_of
from dayshift.campaigns.forecast.figures import Forecast
from dayshift.campaigns.plan import Plan
from dayshift.cli.output import Exit, note, print_json
from dayshift.dashboards.results import print_results
from dayshift.dashboards.status import next_step
from dayshift.dashboards.text import console
from dayshift.orchestrator.campaign import Options
from dayshift.pricing.display import dollars

ASK_ABOVE_USD = Decimal(5)


def run_on_terminal(plan: Plan, options: Options, ask: bool) -> Conducted:
    def approve(forecast: Forecast) -> None:
        capped = {name for name, model in plan.models.items() if model.spec.budget_usd is not None}
        uncapped = sum(
            part.estimate.cost_usd or 0 for part in forecast.parts if part.contestant not in capped
        )
        if ask and sys.stdin.isatty() and plan.spec.budget_usd is None and uncapped > ASK_ABOVE_USD:
            question = f"That is more than {dollars(ASK_ABOVE_USD)}, and there is no cap (--budget). Go on?"
            if not typer.confirm(question, err=True):
                note("Nothing was spent.")
                raise typer.Exit(Exit.INTERRUPTED)

    return conduct(plan, options, Narrator(plan, approve))


def print_ending(plan: Plan, conducted: Conducted, as_json: bool) -> Exit:
    invocation, cells = conducted.invocation, conducted.invocation.progress.cells.values()
    if as_json:
        print_json(conducted.report.to_json() | {"run": str(plan.out), "digest": conducted.run.digest})
    else:
        print_results(conducted.report, console())
    sys.stdout.flush()
    unfinished = sum(counts.pending + counts.by_status["aborted"] for counts in cells)
    excluded = sum(counts.by_status["excluded"] for counts in cells)
    note("")
    if invocation.disk_error:
        note(f"error: {plan.out} cannot be written: {invocation.disk_error.strerror}. Make room on the disk.")
    if invocation.hit_the_cap and unfinished:
        _explain_cap(plan, conducted, unfinished)
    note(f"Run folder: {plan.out}")
    if digest := conducted.run.digest:
        note(f"Digest: {digest}")
    if excluded:
        note(f"To see why a cell was excluded: dayshift show {plan.out} --status excluded")
    note(next_step(str(plan.out), unfinished, excluded))
    if invocation.interrupted:
        return Exit.INTERRUPTED
    return Exit.UNSCORED if unfinished or excluded or invocation.disk_error else Exit.DONE


def _explain_cap(plan: Plan, conducted: Conducted, unfinished: int) -> None:
    progress = conducted.invocation.progress
    caps = {"the campaign": progress.cap} | {name: lane.cap for name, lane in progress.lanes.items()}
    for whose, cap in caps.items():
        if cap.left is not None:
            held = f", {dollars(cap.unknown)} held for requests without usage" if cap.unknown else ""
            note(
                f"The budget of {whose} is {dollars(cap.limit)}: "
                f"{dollars(cap.known)} spent{held}, {dollars(max(cap.left, Decimal(0)))} left."
            )
    remaining = forecast_of(plan).remaining_usd
    cost = "an unknown amount" if remaining is None else f"about {dollars(remaining)}"
    note(
        f"Stopped at the cap, as the next request's worst case does not fit. Finishing the {unfinished:,} "
        f"cells that are left would cost {cost}. A higher --budget goes on from here."
    )
