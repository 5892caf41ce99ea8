"""The journal: an append-only, hash-chained file of JSON lines. Everything else in a run derives from it."""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import orjson

from dayshift.encoding import to_json
from dayshift.store.damage import Damage
from dayshift.store.files import sync_folder

Record = dict[str, Any]

_HEAD, _MIDDLE, _TAIL = b'{"hash":"', b'","record":', b"}\n"
_HASH_END = len(_HEAD) + 64
_BODY_START = _HASH_END + len(_MIDDLE)
_RECORD_MARK = re.compile(rb'\{"hash":"[0-9a-f]{64}"|","record":\{"type":')


class Position(NamedTuple):
    """A place between two records."""

    offset: int = 0
    lines: int = 0
    hash: str = "0" * 64


def _line(previous: Position, body: bytes) -> tuple[bytes, Position]:
    chained = hashlib.sha256(previous.hash.encode() + body).hexdigest()
    line = b"".join((_HEAD, chained.encode(), _MIDDLE, body, _TAIL))
    return line, Position(previous.offset + len(line), previous.lines + 1, chained)


def read_journal(path: Path, start: Position) -> Iterator[tuple[int, Record, Position]]:
    """Each record with its offset and the position after it. Stops at a torn tail; other damage is raised."""
    position = start
    with path.open("rb") as file:
        file.seek(start.offset)
        for line in file:
            body = line[_BODY_START : -len(_TAIL)]
            expected, after = _line(position, body)
            if line != expected:
                if _is_torn_tail(line, file):
                    return
                message = "the hash chain breaks here: a record was changed, added, removed or moved."
                raise Damage(path, message, after.lines)
            try:
                record = orjson.loads(body)
            except ValueError:
                raise Damage(path, "this record is not JSON.", after.lines) from None
            yield position.offset, record, after
            position = after


def _is_torn_tail(line: bytes, rest: BinaryIO) -> bool:
    """A write that was cut short leaves part of a line, or blocks that never got their data."""
    if not line.endswith(b"\n"):
        return True
    if _RECORD_MARK.search(line) and line.endswith(_TAIL):
        return False
    return not any(_RECORD_MARK.search(later) for later in rest)


def record_at(file: BinaryIO, offset: int) -> Record:
    file.seek(offset)
    try:
        record: Record = orjson.loads(file.readline())["record"]
    except (ValueError, KeyError, TypeError):
        raise Damage(Path(file.name), f"there is no record at byte {offset}.") from None
    return record


class JournalWriter:
    """Collects records, and makes many of them durable with one write."""

    def __init__(self, path: Path, end: Position) -> None:
        path.parent.mkdir(exist_ok=True)
        self._file = path.open("ab", buffering=0)
        sync_folder(path.parent)
        self.position = end
        self._durable = end.offset
        self._lines: list[bytes] = []
        self._clean = path.stat().st_size == end.offset

    def append(self, record: Record) -> int:
        """Returns the record's offset. It is not on disk until `sync`."""
        offset = self.position.offset
        line, self.position = _line(self.position, to_json(record))
        self._lines.append(line)
        return offset

    def sync(self) -> None:
        """After an `OSError`, such as a full disk, this may be called again."""
        if not self._clean:
            self._file.truncate(self._durable)
            self._clean = True
        if not self._lines:
            return
        self._clean = False
        data = memoryview(b"".join(self._lines))
        while data:
            data = data[self._file.write(data) :]
        getattr(os, "fdatasync", os.fsync)(self._file.fileno())
        self._lines, self._durable, self._clean = [], self.position.offset, True

    def close(self) -> None:
        self._file.close()
