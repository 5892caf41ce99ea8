"""From journal records to table rows. The records are described in docs/run-format.md."""

from dataclasses import dataclass, field
from typing import Any

from dayshift.store.journal import Record
from dayshift.store.schema import TABLES

Row = dict[str, Any]

LOST = "lost"
"""The error of a request that was in flight when its worker or its driver died."""
SUPERSEDED = "superseded"
"""The reason of an unfinished attempt that a changed spec made void."""

ATTEMPT_KEY = ("model", "suite", "case", "observation", "attempt")
_CELL_FACTS = (
    "scenario",
    "category",
    "split",
    "suite_version",
    "case_digest",
    "model_digest",
    "suite_digest",
)
_REQUEST_FACTS = ("role", "callee", "step", "max_input_tokens", "max_output_tokens")


@dataclass
class OpenAttempt:
    """An attempt that has begun and is neither scored nor excluded."""

    key: Row
    facts: Row
    last: int
    """The offset of its last record."""
    cut_replies: int = 0
    request: Row | None = None
    """The start of the `calls` row of its request in flight."""
    aborted: Row | None = None
    """Its `cells` row, for as long as it stays aborted."""


@dataclass
class Projection:
    """What must be remembered of the journal so far to understand the rest of it."""

    open: dict[int, OpenAttempt] = field(default_factory=dict)
    """By the offset of the attempt's first record, which is its id."""
    epoch: int = 0
    inputs: dict[str, str] = field(default_factory=dict)
    """The sha256 of each frozen input, as last journaled."""
    outage: list[int] = field(default_factory=list)
    """The last records of attempts that failed in a streak which parked their model."""
    margins: dict[str, str] = field(default_factory=dict)
    """Extra dollars to reserve, for each model that has billed past a reservation."""
    rows: dict[str, list[Row]] = field(default_factory=lambda: {table: [] for table in TABLES})

    def apply(self, offset: int, record: Record) -> None:
        kind = record["type"]
        if "of" in record:
            self._continue(self.open[record["of"]], offset, record)
        elif kind == "attempt":
            facts = {name: record[name] for name in _CELL_FACTS}
            key = {name: record[name] for name in ATTEMPT_KEY}
            self.open[offset] = OpenAttempt(key, facts, offset, record.get("cut_replies", 0))
        elif kind == "invocation":
            self.epoch, self.inputs = record["epoch"], record["inputs"]
        elif kind == "parked":
            self.outage += record["streak"]
        elif kind == "overrun":
            self.margins[record["model"]] = record["margin_usd"]
        elif kind == "grade":
            self.rows["grades"].append({name: record[name] for name in ATTEMPT_KEY} | grade_columns(record))

    def _continue(self, attempt: OpenAttempt, offset: int, record: Record) -> None:
        attempt.last, attempt.aborted = offset, None
        kind = record["type"]
        if kind == "request":
            attempt.request = {name: record[name] for name in _REQUEST_FACTS}
            attempt.request["started_at"] = record["at"]
        elif kind in ("reply", "fault"):
            row = call_row(attempt, record)
            self.rows["calls"].append(row)
            attempt.cut_replies += row["stop"] == "length" and row["role"] == "model"
            attempt.request = None
        elif kind == "end":
            row = attempt.key | attempt.facts | grade_columns(record)
            row.update(status=record["status"], reason=record["reason"], cut_replies=attempt.cut_replies)
            row.update(ended_at=record["at"], journal_offset=offset)
            if record["status"] == "aborted":
                attempt.aborted = row
            else:
                self.rows["cells"].append(row)
                del self.open[record["of"]]

    def take_rows(self) -> dict[str, list[Row]]:
        rows, self.rows = self.rows, {table: [] for table in TABLES}
        return rows

    def aborted_rows(self) -> list[Row]:
        return [attempt.aborted for attempt in self.open.values() if attempt.aborted]

    def state(self) -> dict[str, Any]:
        """As JSON, without the rows."""
        return {
            "open": {str(offset): vars(attempt).copy() for offset, attempt in self.open.items()},
            "epoch": self.epoch,
            "inputs": dict(self.inputs),
            "outage": list(self.outage),
            "margins": dict(self.margins),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Projection":
        attempts = {int(offset): OpenAttempt(**fields) for offset, fields in state.get("open", {}).items()}
        rest: dict[str, Any] = {name: value for name, value in state.items() if name != "open"}
        return cls(attempts, **rest)


def lost_request() -> Record:
    return {"type": "fault", "kind": LOST, "detail": "in flight when its process died", "billable": True}


def call_row(attempt: OpenAttempt, answer: Record) -> Row:
    """The row of the attempt's request in flight, given the reply or the fault that ended it."""
    if attempt.request is None:
        raise KeyError("request")
    stop, message = answer.get("stop"), answer.get("message")
    usage, latency_s = answer.get("usage") or {}, answer.get("latency_s")
    overflowed = stop == "context_overflow"
    return {
        **attempt.key,
        **attempt.request,
        **usage,
        "latency_s": latency_s,
        "tokens_per_s": usage["output_tokens"] / latency_s
        if latency_s and "output_tokens" in usage
        else None,
        "first_token_s": answer.get("first_token_s"),
        "error": stop if overflowed else answer.get("kind"),
        "stop": stop,
        "empty": not (message.get("tool_calls") or (message.get("content") or "").strip())
        if message
        else None,
        "truncated": answer.get("truncated", False),
        "billable": answer["billable"],
    }


def grade_columns(record: Record) -> Row:
    if (grade := record.get("grade")) is None:
        return {}
    return {
        **grade,
        "metrics": [{"name": name, "value": value} for name, value in grade["metrics"].items()],
        "series": [{"name": name, "values": values} for name, values in grade["series"].items()],
        "grader_version": record["grader_version"],
    }
