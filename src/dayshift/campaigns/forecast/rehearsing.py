"""Measures the turns and prompts of a suite by playing a baseline on a few of its cases."""

import asyncio
import multiprocessing
import os
import time
import warnings
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from dayshift.campaigns.forecast.projection import Stratum
from dayshift.campaigns.plan import PlannedSuite
from dayshift.encoding import to_json
from dayshift.tasks.baselines import baselines_of
from dayshift.tasks.freezing import thaw_case
from dayshift.tasks.rehearsal import Rehearsal, rehearse

MAX_CASES = 24
MAX_CALLS = 400
ENOUGH_S = 4
"""No further case is started after this long."""
DEADLINE_S = 15


class Turn(NamedTuple):
    role: str
    prompt_bytes: int
    repeated_bytes: int
    """The start of the prompt that the chat's last request had too, and that a cache may hold."""
    reply_bytes: int


class RehearsedCell(NamedTuple):
    stratum: Stratum
    turns: list[Turn]


class Rehearsals(NamedTuple):
    cells: list[RehearsedCell]
    obstacle: str
    """Why there are no cells, if there are none."""


def rehearse_sample(suite: PlannedSuite, script: str, deadline_s: float = DEADLINE_S) -> Rehearsals:
    """Plays in a child process, so that a suite which hangs or crashes costs only its forecast."""
    context = multiprocessing.get_context("fork")  # the child needs the suite as it is already loaded
    receiving, sending = context.Pipe(duplex=False)
    child = context.Process(target=_send_cells, args=(suite, script, sending))
    with warnings.catch_warnings(action="ignore"):  # about Polars' threads, which the child does not use
        child.start()
    sending.close()
    cells, obstacle = [], f"its {script} baseline did not finish a case"
    deadline = time.monotonic() + deadline_s
    try:
        with suppress(EOFError):
            while receiving.poll(max(deadline - time.monotonic(), 0)):
                if isinstance(message := receiving.recv(), str):
                    obstacle = message
                else:
                    cells.append(message)
    finally:
        child.kill()
        child.join()
        receiving.close()
    return Rehearsals(cells, obstacle)


def _send_cells(suite: PlannedSuite, script: str, sending: Connection) -> None:
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        try:
            for message in _play(suite, script):
                sending.send(message)
        except Exception as error:  # from `baselines` or `controls`; an episode catches its own
            sending.send(f"its baselines raised {error!r:.200}")
    sending.close()


def _play(planned: PlannedSuite, script: str) -> Iterator[RehearsedCell | str]:
    """A cell for each case that was played to its end, and the reason for each that was not."""
    suite = planned.suite
    if script not in (scripts := baselines_of(suite)):
        yield f"it has no {script} baseline"
        return
    started, calls = time.monotonic(), 0
    for case in planned.cases[:MAX_CASES]:
        rehearsal = asyncio.run(rehearse(suite, thaw_case(suite, case.body), scripts[script]))
        if rehearsal.ending.status == "scored":
            yield RehearsedCell((case.category, case.scenario), list(_turns(rehearsal)))
        else:
            cause = rehearsal.ending.detail.strip().rpartition("\n")[2][:200]
            yield f"its {script} baseline could not be played ({cause})"
        calls += len(rehearsal.exchanges)
        if calls >= MAX_CALLS or time.monotonic() - started > ENOUGH_S:
            return


def _turns(rehearsal: Rehearsal) -> Iterator[Turn]:
    last_size: dict[int, int] = {}
    for call, completion in rehearsal.exchanges:
        chat = call.news["chat"]
        yield Turn(call.role, call.size_bytes, last_size.get(chat, 0), len(to_json(completion.message)))
        last_size[chat] = call.size_bytes
