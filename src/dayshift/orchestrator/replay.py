"""Plays a job: from its record for as long as that lasts, and then live."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NamedTuple

from dayshift.orchestrator.protocol import Cast, Job, Recorded
from dayshift.providers.base import Completion
from dayshift.providers.scripted import ScriptedModel
from dayshift.sandboxes.process import sandbox_problem
from dayshift.tasks.baselines import SLOPPY_RATE, baselines_of
from dayshift.tasks.effects import CONTESTANT, Call, Command, Unscored
from dayshift.tasks.freezing import thaw_case
from dayshift.tasks.loading import load_suite
from dayshift.tasks.playing import Ending, play_attempt
from dayshift.tasks.suite import Suite

DIVERGED = "diverged"
CAUGHT_UP = "caught_up"


class Request(NamedTuple):
    """A model call that is not on record."""

    call: Call
    callee: str
    scripted: Completion | None
    """A baseline's answer. Scripts are suite code, so they run beside the episode."""


Answer = Completion | dict[str, Any] | Unscored
Live = Callable[[Request | Command], Awaitable[Answer]]


async def offline(effect: Request | Command) -> Answer:
    return Unscored("aborted", CAUGHT_UP, "the episode goes on past the end of its record")


class Replay:
    def __init__(
        self,
        recorded: Sequence[Recorded],
        must_replay: int,
        live: Live,
        callees: dict[str, str],
        scripts: dict[str, ScriptedModel],
    ) -> None:
        self._recorded, self._must_replay, self._live = recorded, must_replay, live
        self._callees, self._scripts = callees, scripts

    async def call(self, call: Call) -> Completion:
        if call.role not in self._callees:
            fix = f"Add `roles: {{{call.role}: MODEL}}` to the spec."
            raise Unscored("excluded", "no_role", f"the spec has no model for the role '{call.role}'. {fix}")
        script = self._scripts.get(call.role)
        scripted = script.answer(call.messages, call.tools, call.size_bytes) if script else None
        if (reply := await self._replayed(call)) is not None:
            return Completion(reply["message"], reply["stop"])
        completion: Completion = await self._perform(Request(call, self._callees[call.role], scripted))
        return completion

    async def execute(self, command: Command) -> dict[str, Any]:
        execution = await self._replayed(command)
        result: dict[str, Any] = execution["result"] if execution else await self._perform(command)
        return result

    async def _replayed(self, effect: Call | Command) -> dict[str, Any] | None:
        if effect.step >= len(self._recorded):
            return None
        recorded = self._recorded[effect.step]
        if recorded.digest == effect.digest:
            await asyncio.sleep(0)  # as a live effect does, so that an episode's tasks take the same turns
            return recorded.answer
        if effect.step < self._must_replay:
            detail = f"step {effect.step + 1} now asks for {effect.digest}; on record is {recorded.digest}"
            raise Unscored("aborted", DIVERGED, detail)
        self._recorded = self._recorded[: effect.step]
        return None

    async def _perform(self, effect: Request | Command) -> Any:
        if isinstance(answer := await self._live(effect), Unscored):
            raise answer
        return answer


class Repertoire:
    """The campaign's suites, loaded in this process when first needed."""

    def __init__(self, cast: Cast) -> None:
        self._cast = cast
        self._suites: dict[str, Suite] = {}

    def suite(self, name: str) -> Suite:
        if name not in self._suites:
            code, options = self._cast.suites[name]
            suite_type = load_suite(code)
            self._suites[name] = suite_type(suite_type.Options.model_validate(options))
        return self._suites[name]

    async def play(self, job: Job, live: Live) -> Ending:
        # Checked first, so that no reply is bought that could not be graded.
        if job.needs_sandbox and live is not offline and (problem := sandbox_problem()):
            return Ending("excluded", "no_sandbox", problem)
        callees = self._cast.roles | {CONTESTANT: job.model}
        try:
            suite = self.suite(job.suite)
            case = thaw_case(suite, job.case)
            scripts = {}
            for role, callee in callees.items():
                if baseline := self._cast.baselines.get(callee):
                    name, params = baseline
                    if script := baselines_of(suite, params.get("rate", SLOPPY_RATE)).get(name):
                        seed = (self._cast.seed, job.model, job.suite, case.id, job.observation)
                        scripts[role] = ScriptedModel(script, case.model_copy(deep=True), seed)
        except Exception:
            return Ending("excluded", "suite_error", traceback.format_exc())
        effects = Replay(job.recorded, job.must_replay, live, callees, scripts)
        ending = await play_attempt(suite, case, effects, self._cast.time_tools)
        if ending.status == "scored" and ending.steps < job.must_replay:
            detail = f"it now ends after {ending.steps} steps; on record are {job.must_replay}"
            return Ending("aborted", DIVERGED, detail, ending.steps)
        return ending
