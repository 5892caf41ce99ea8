"""Reads one attempt back. Each of its records points at the one before, so nothing is searched."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dayshift.store.damage import Damage
from dayshift.store.journal import Record, record_at


class Step(NamedTuple):
    """One effect that came to an answer."""

    asked: Record
    """The first request for it, which holds the new messages; or the step's only record."""
    answer: Record


@dataclass(frozen=True)
class RecordedAttempt:
    header: Record
    records: list[Record]
    """Its own, in order, after the header."""
    corrected: "RecordedAttempt | None"

    @property
    def reused(self) -> list[Step]:
        """What a correction took over from the attempt before it."""
        return self.corrected.steps[: self.header["reused_steps"]] if self.corrected else []

    @property
    def steps(self) -> list[Step]:
        return self.reused + [step for step in self._answered() if "inner" not in step.asked]

    @property
    def inner_steps(self) -> list[Step]:
        """An agent's own model calls, those of the attempts that this one corrects included."""
        earlier = self.corrected.inner_steps if self.corrected else []
        return earlier + [step for step in self._answered() if "inner" in step.asked]

    @property
    def bought_anything(self) -> bool:
        return any(self._answered())

    def _answered(self) -> Iterator[Step]:
        asked = None
        for record in self.records:
            if record["type"] == "request" and ("news" in record or "inner" in record):  # not a retry
                asked = record
            elif record["type"] == "reply" and asked:
                yield Step(asked, record)
            elif record["type"] in ("execution", "answer"):
                yield Step(record, record)

    @property
    def end(self) -> Record | None:
        return self.records[-1] if self.records and self.records[-1]["type"] == "end" else None


def read_attempt(journal: BinaryIO, last: int) -> RecordedAttempt:
    """The attempt whose last record is at the offset `last`."""
    records = []
    while (record := record_at(journal, last))["type"] != "attempt":
        records.append(record)
        last = _earlier(journal, record.get("previous"), last)
    corrects = record.get("corrects")
    corrected = None if corrects is None else read_attempt(journal, _earlier(journal, corrects, last))
    return RecordedAttempt(record, records[::-1], corrected)


def _earlier(journal: BinaryIO, link: object, offset: int) -> int:
    if not isinstance(link, int) or not 0 <= link < offset:
        raise Damage(Path(journal.name), f"the record at byte {offset} belongs to no attempt.")
    return link
