"""Reads one attempt back. Each of its records points at the one before, so nothing is searched."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dayshift.store.folder import Damage
from dayshift.store.journal import Record, record_at


class Step(NamedTuple):
    """One effect that came to an answer."""

    asked: Record
    """The first request for it, which holds the new messages; or the execution."""
    answer: Record


@dataclass(frozen=True)
class RecordedAttempt:
    header: Record
    records: list[Record]
    """Its own, in order, after the header."""
    reused: list[Step]
    """What a correction took over from the attempt before it."""

    @property
    def steps(self) -> list[Step]:
        steps, asked = list(self.reused), None
        for record in self.records:
            if record["type"] == "request" and "news" in record:
                asked = record
            elif record["type"] == "reply" and asked:
                steps.append(Step(asked, record))
            elif record["type"] == "execution":
                steps.append(Step(record, record))
        return steps

    @property
    def end(self) -> Record | None:
        return self.records[-1] if self.records and self.records[-1]["type"] == "end" else None


def read_attempt(journal: BinaryIO, last: int) -> RecordedAttempt:
    """The attempt whose last record is at the offset `last`."""
    records = []
    while (record := record_at(journal, last))["type"] != "attempt":
        records.append(record)
        last = _earlier(journal, record.get("previous"), last)
    reused = []
    if record.get("reused_steps"):
        corrected = read_attempt(journal, _earlier(journal, record["corrects"], last))
        reused = corrected.steps[: record["reused_steps"]]
    return RecordedAttempt(record, records[::-1], reused)


def _earlier(journal: BinaryIO, link: object, offset: int) -> int:
    if not isinstance(link, int) or not 0 <= link < offset:
        raise Damage(Path(journal.name), f"the record at byte {offset} belongs to no attempt.")
    return link
