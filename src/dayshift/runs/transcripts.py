"""One attempt as a readable sequence, from the journal alone. No suite code is needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from dayshift.errors import InputError, Problem
from dayshift.pricing.display import exact
from dayshift.pricing.tariff import PriceList
from dayshift.providers.base import Message, Usage
from dayshift.store.attempts import RecordedAttempt, read_attempt
from dayshift.store.folder import RunFolder
from dayshift.store.journal import Record
from dayshift.store.projection import ATTEMPT_KEY

Kind = Literal["system", "tools", "user", "assistant", "tool", "fault", "execution", "event"]


@dataclass
class Entry:
    kind: Kind
    text: str = ""
    chat: int | None = None
    role: str | None = None
    """Of the chat: `model` for the contestant's."""
    clock: str | None = None
    """Simulated time."""
    name: str | None = None
    """The tool of a result, or the kind of a fault or an event."""
    reasoning: str = ""
    tool_calls: list[dict[str, str]] = field(default_factory=list)
    """Each has `name` and `arguments`."""
    stop: str | None = None
    """None for a scripted message of the history."""
    usage: Usage | None = None
    cost_usd: str | None = None
    latency_s: float | None = None
    reused: bool = False
    """Paid for by the attempt that this one corrects."""
    event: int | None = None
    data: Any = None
    """The schemas of tools, the facts of an event, or an execution's command and result."""


@dataclass
class Transcript:
    model: str
    suite: str
    case: str
    observation: int
    attempt: int
    status: str
    reason: str | None
    detail: str
    grade: dict[str, Any] | None
    """In the columns of `cells`."""
    outcome: Any
    """Without its events, which are among the entries."""
    entries: list[Entry]


def read_transcripts(
    folder: RunFolder, rows: Iterable[Mapping[str, Any]], tariffs: Mapping[str, PriceList]
) -> Iterator[Transcript]:
    """One for each row of `cells`."""
    if not folder.journal.exists():
        fix = "A public export keeps its tool calls in traces.jsonl."
        raise InputError(Problem("has no journal, and so no transcripts.", fix, str(folder.path)))
    with folder.journal.open("rb") as journal:
        for row in rows:
            yield _transcript(read_attempt(journal, row["journal_offset"]), row, tariffs)


def _transcript(
    attempt: RecordedAttempt, row: Mapping[str, Any], tariffs: Mapping[str, PriceList]
) -> Transcript:
    end = attempt.end or {}
    events, outcome = _split_events(end.get("outcome"))
    teller = _Teller(tariffs, events)
    for step in attempt.reused:
        teller.add(step.asked, reused=True)
        if step.answer is not step.asked:
            teller.add(step.answer, reused=True)
    for record in attempt.records:
        teller.add(record)
    teller.finish(end.get("unsent", ()))
    graded = ("goal", "strict", "score", "checks", "metrics", "grader_version")
    return Transcript(
        **{name: row[name] for name in (*ATTEMPT_KEY, "status", "reason")},
        detail=end.get("detail", ""),
        grade={name: row[name] for name in graded} if row["status"] == "scored" else None,
        outcome=outcome,
        entries=teller.entries,
    )


def _split_events(outcome: Any) -> tuple[list[dict[str, Any]], Any]:
    """A suite may use the key `events` for something other than a world's log."""
    events = outcome.get("events") if isinstance(outcome, dict) else None
    if isinstance(events, list) and all(
        isinstance(event, dict)
        and isinstance(event.get("step"), int)
        and {"id", "at", "kind"} <= event.keys()
        for event in events
    ):
        return events, {key: value for key, value in outcome.items() if key != "events"}
    return [], outcome


class _Teller:
    def __init__(self, tariffs: Mapping[str, PriceList], events: list[dict[str, Any]]) -> None:
        self.entries: list[Entry] = []
        self._tariffs = tariffs
        self._events = defaultdict(list)
        for event in events:
            self._events[event["step"]].append(event)
        self._told_step = -1
        self._inner: list[Entry] | None = None
        """An agent's own calls. They are journaled before the messages that it was answering."""
        self._request: Record = {}
        self._place: dict[str, Any] = {}
        self._roles: dict[int, str] = {}
        self._tools: dict[str, str] = {}

    def add(self, record: Record, reused: bool = False) -> None:
        if record["type"] == "request":
            self._request = record
            if "inner" in record:
                self._inner = self._inner or []
            self._ask(record)
        elif record["type"] == "answer":
            self._ask(record)
            self._release_inner()
            self._answer(record, reused)
        elif record["type"] == "execution":
            self._begin(record["step"])
            self.entries.append(Entry("execution", data={key: record[key] for key in ("command", "result")}))
        elif record["type"] in ("reply", "fault"):
            self._answer(record, reused)

    def _ask(self, record: Record) -> None:
        # After a resume, a call that was lost in flight is asked for anew.
        if "news" in record and record["step"] > self._told_step:
            self._begin(record["step"])
            self._roles[record["news"]["chat"]] = record["role"]
            self._tell(record["news"])

    def _release_inner(self) -> None:
        self.entries += self._inner or []
        self._inner = None

    def finish(self, unsent: Iterable[dict[str, Any]]) -> None:
        self._release_inner()
        for step in sorted(self._events):
            self._begin(step)
        for news in unsent:
            self._tell(news)

    def _begin(self, step: int) -> None:
        self._told_step = step
        for event in self._events.pop(step, ()):
            facts = {key: value for key, value in event.items() if key not in ("id", "at", "kind", "step")}
            self.entries.append(
                Entry("event", clock=event["at"], name=event["kind"], event=event["id"], data=facts)
            )

    def _tell(self, news: dict[str, Any]) -> None:
        self._place = {
            "chat": news["chat"],
            "role": self._roles.get(news["chat"]),
            "clock": news.get("clock"),
        }
        opening = news.get("opening", {})
        if opening.get("system"):
            self.entries.append(Entry("system", opening["system"], **self._place))
        if tools := [tool["function"] for tool in opening.get("tools", ())]:
            self.entries.append(
                Entry("tools", ", ".join(t["name"] for t in tools), data=tools, **self._place)
            )
        self.entries += map(self._message, news["messages"])

    def _message(self, message: Message) -> Entry:
        calls = message.get("tool_calls") or []
        self._tools |= {call["id"]: call["function"]["name"] for call in calls}
        return Entry(
            message["role"],
            str(message.get("content") or message.get("refusal") or ""),
            name=self._tools.get(message.get("tool_call_id", "")),
            reasoning=_reasoning(message),
            tool_calls=[{key: call["function"][key] for key in ("name", "arguments")} for call in calls],
            **self._place,
        )

    def _answer(self, record: Record, reused: bool) -> None:
        if record["type"] != "fault":
            entry = self._message(record["message"])
        else:
            entry = Entry("fault", record["detail"], name=record["kind"], **self._place)
        entry.stop, entry.reused = record.get("stop"), reused
        entry.usage, entry.latency_s = record.get("usage"), record.get("latency_s")
        if record.get("usage") and (tariff := self._tariffs.get(self._request["callee"])):
            at = datetime.fromtimestamp(self._request["at"] / 1e6, UTC)
            entry.cost_usd = exact(tariff.cost(record["usage"], at))
        if self._inner is None:
            self.entries.append(entry)
        else:
            entry.name = entry.name or f"(inner call to {self._request['callee']})"
            self._inner.append(entry)


def _reasoning(message: Message) -> str:
    for key in ("reasoning_content", "reasoning"):
        if isinstance(text := message.get(key), str) and text:
            return text
    blocks = message.get("thinking_blocks") or message.get("reasoning_details")
    blocks = [block for block in blocks if isinstance(block, dict)] if isinstance(blocks, list) else []
    texts = (block.get("thinking") or block.get("text") or block.get("summary") for block in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))
