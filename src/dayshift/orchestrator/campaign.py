"""One invocation of a campaign, from opening the run folder to sealing it."""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from dayshift.campaigns.plan import Plan
from dayshift.errors import InputError, Problem
from dayshift.orchestrator.attempts import end_record
from dayshift.orchestrator.backlog import Backlog, Work
from dayshift.orchestrator.changes import RERUN_FIX, freeze, refuse_conflicts
from dayshift.orchestrator.cluster import ray_cluster
from dayshift.orchestrator.collector import collecting_seldom
from dayshift.orchestrator.engine import Engine
from dayshift.orchestrator.handles import Cluster, HeadStart
from dayshift.orchestrator.interrupts import Interrupts
from dayshift.orchestrator.jobs import job_for, setup_of
from dayshift.orchestrator.lanes import open_books
from dayshift.orchestrator.ledger import Ledger
from dayshift.orchestrator.progress import Progress
from dayshift.orchestrator.replay import DIVERGED
from dayshift.orchestrator.scheduler import CellPrice, Scheduler
from dayshift.orchestrator.screening import screen
from dayshift.phrases import counted
from dayshift.store.folder import RunFolder
from dayshift.store.projection import SUPERSEDED
from dayshift.store.writer import RunWriter, open_for_writing
from dayshift.tasks.playing import Ending


@dataclass(frozen=True)
class Options:
    address: str | None = None
    rerun_changed: bool = False
    corrections: bool = False
    """Play new attempts of excluded cells, and nothing else."""
    pilot: int | None = None
    """Play no more than each model's first so many cells."""
    cluster: Callable[[str | None], AbstractContextManager[Cluster]] = ray_cluster


class Watcher:
    """Whoever started the campaign. This one says nothing and agrees to everything."""

    def note(self, text: str) -> None:
        pass

    def before_spending(self) -> CellPrice:
        """Called once it is known that there is work. May raise, to call it off."""
        return lambda model, suite: None

    @contextlib.contextmanager
    def watching(self, progress: Progress, writer: RunWriter) -> Iterator[None]:
        yield


@dataclass
class Invocation:
    """How it went."""

    progress: Progress
    interrupted: bool = False
    hit_the_cap: bool = False
    disk_error: OSError | None = None


def run_campaign(plan: Plan, options: Options, watcher: Watcher) -> Invocation:
    folder = RunFolder(plan.out)
    with contextlib.ExitStack() as stack:
        stack.enter_context(collecting_seldom())
        writer = stack.enter_context(open_for_writing(folder, watcher.note))
        if lost := writer.write_off_lost_requests():
            watcher.note(
                f"{counted(lost, 'request')} had been in flight when the last invocation died. "
                "They are sent again, and stay in `calls` as spend of unknown size."
            )
        before, tables = folder.read_plan() if folder.has_plan() else None, writer.tables()
        backlog = Backlog(plan, tables, options.corrections, options.pilot)
        if before:
            refuse_conflicts(plan, before, backlog, tables, options.rerun_changed)

        cluster, begun, price = None, [], Watcher().before_spending()
        interrupts = Interrupts(watcher.note)
        if backlog.size():
            price = watcher.before_spending()
            cluster = stack.enter_context(interrupts.around(options.cluster(options.address)))
            head_start = HeadStart(cluster)
            interrupts.run(head_start.start())
            begun = interrupts.run(_replayable(plan, backlog, cluster, writer, options.rerun_changed))
        with _writing(folder):
            _supersede(backlog, writer, watcher)
            freeze(plan, before, tables, watcher.note)
            writer.begin(needed=cluster is not None)

        lanes, cap = open_books(plan, tables.calls, folder.read_tariffs(), writer.projection.margins)
        invocation = Invocation(Progress(plan, backlog, tables.calls, writer.projection, lanes, cap))
        del tables
        writer.listeners.append(invocation.progress.observe)
        with watcher.watching(invocation.progress, writer):
            if cluster:
                ledger = Ledger(plan, writer, lanes, cap, watcher.note)
                scheduler = Scheduler(plan, backlog, begun, ledger, writer, price)

                async def play() -> None:
                    engine = Engine(plan, head_start, writer, ledger, scheduler, watcher.note)
                    interrupts.forward_to(engine.interrupt)
                    await engine.run()

                try:
                    interrupts.run(play())
                except OSError:
                    if writer.disk_error is None:
                        raise
                invocation.hit_the_cap = scheduler.hit_the_cap
    invocation.interrupted, invocation.disk_error = interrupts.count > 0, writer.disk_error
    return invocation


async def _replayable(
    plan: Plan, backlog: Backlog, cluster: Cluster, writer: RunWriter, rerun: bool
) -> list[Work]:
    """The unfinished episodes, each shown to replay before anything is spent on any of them."""
    unfinished = backlog.unfinished()
    jobs = {work: job_for(work, number, plan, writer) for number, work in enumerate(unfinished)}
    paid = [work for work in unfinished if jobs[work].recorded]
    problems = []
    for work, ending in zip(
        paid, await screen(cluster, setup_of(plan), [jobs[w] for w in paid]), strict=True
    ):
        if ending is None:
            work.isolated = True
        elif ending.reason == DIVERGED:
            backlog.void(work.cell)
            name = "/".join(map(str, work.cell))
            message = (
                f"the unfinished episode {name} no longer replays, so its suite changed: {ending.detail}."
            )
            problems.append(Problem(message, "", str(plan.out)))
    if problems and not rerun:
        raise InputError(*problems[:5], Problem(f"{counted(len(problems), 'cell')} cannot go on.", RERUN_FIX))
    return [work for work in unfinished if work.cell in backlog.current]


def _supersede(backlog: Backlog, writer: RunWriter, watcher: Watcher) -> None:
    for cell, past in backlog.stale.items():
        if past.status == "open":
            last = writer.append_to(
                past.offset, end_record(Ending("excluded", SUPERSEDED, "the spec changed"))
            )
            backlog.stale[cell] = past._replace(status="excluded", offset=last)
    if backlog.stale:
        cells = counted(len(backlog.stale), "cell")
        watcher.note(f"The spec changed for {cells}, to be run again. The earlier attempts stay on record.")


@contextlib.contextmanager
def _writing(folder: RunFolder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = "Make room, and run the same command again."
        raise InputError(Problem(f"cannot be written: {error.strerror}.", fix, str(folder.path))) from None
