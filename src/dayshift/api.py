"""Runs a campaign for a person: forecast, progress, and the report at the end."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from dayshift.analysis.figures import Report
from dayshift.analysis.report import build_report
from dayshift.campaigns.forecast import forecast
from dayshift.campaigns.forecast.figures import Forecast
from dayshift.campaigns.loading import SpecSource, load_plan
from dayshift.campaigns.plan import Plan
from dayshift.dashboards.forecast import forecast_summary
from dayshift.dashboards.progress import showing_progress
from dayshift.dashboards.text import console, inert
from dayshift.orchestrator.campaign import Invocation, Options, Watcher, run_campaign
from dayshift.orchestrator.progress import Progress
from dayshift.orchestrator.scheduler import CellPrice
from dayshift.runs.run import Run, open_run
from dayshift.store.folder import RunFolder
from dayshift.store.writer import RunWriter


class Narrator(Watcher):
    """Tells stderr what is going on."""

    def __init__(self, plan: Plan, approve: Callable[[Forecast], None] = lambda forecast: None) -> None:
        self._plan, self._approve = plan, approve
        self._console = console(stderr=True)
        self._forecast: Forecast | None = None

    def note(self, text: str) -> None:
        self._console.print(inert(text), soft_wrap=True)

    def before_spending(self) -> CellPrice:
        for text in self._plan.notes:
            self.note(text)
        self._forecast = forecast_of(self._plan)
        self.note(forecast_summary(self._forecast))
        self._approve(self._forecast)
        return functools.cache(self._forecast.cell_usd)

    @contextlib.contextmanager
    def watching(self, progress: Progress, writer: RunWriter) -> Iterator[None]:
        if self._forecast is None:
            self.note("Nothing is left to run.")
            yield
            return
        progress.forecast_usd = self._forecast.total.cost_usd
        with showing_progress(progress, self._console):
            yield


def forecast_of(plan: Plan) -> Forecast:
    return forecast(plan, own=open_run(plan.out).dataset() if RunFolder(plan.out).has_plan() else None)


@dataclass(frozen=True)
class Conducted:
    invocation: Invocation
    run: Run
    report: Report


def conduct(plan: Plan, options: Options, narrator: Narrator) -> Conducted:
    invocation = run_campaign(plan, options, narrator)
    run = open_run(plan.out)
    return Conducted(invocation, run, build_report(run.dataset()))


def run(
    spec: SpecSource,
    out: str | Path | None = None,
    *,
    budget_usd: Decimal | float | str | None = None,
    address: str | None = None,
    rerun_changed: bool = False,
) -> Run:
    """Run a campaign from a spec file or a mapping, or go on with it. Works inside a running event loop.

    Raises `InputError`, before anything is spent, for a spec that is wrong or conflicts with the run folder.
    A run that ends with unscored cells is returned like any other: its `results` give the coverage.
    """
    plan = load_plan(spec, out=None if out is None else Path(out), budget_usd=budget_usd)
    conducted = conduct(plan, Options(address, rerun_changed), Narrator(plan))
    if conducted.invocation.disk_error:
        raise conducted.invocation.disk_error
    if conducted.invocation.interrupted:
        raise KeyboardInterrupt
    return conducted.run
