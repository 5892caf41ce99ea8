"""Keeps the bodies of a large suite's cases on disk, so that memory holds only those being played."""

import tempfile
import threading
import weakref
from typing import IO, NamedTuple, SupportsBytes

IN_MEMORY_BYTES = 16_000_000


class Shelf:
    def __init__(self) -> None:
        self._room = IN_MEMORY_BYTES
        self._file: IO[bytes] | None = None
        self._end = 0
        self._seeking = threading.Lock()

    def put(self, body: bytes) -> SupportsBytes:
        """`bytes` of the result gives the body back."""
        if len(body) <= self._room:
            self._room -= len(body)
            return body
        try:
            with self._seeking:
                written = self._file_at(self._end).write(body)
        except OSError:
            written = 0
        if written < len(body):  # with no room on disk, memory has to do
            return body
        self._end += written
        return _Shelved(self, self._end - written, written)

    def read(self, offset: int, size: int) -> bytes:
        with self._seeking:
            return self._file_at(offset).read(size)

    def _file_at(self, offset: int) -> IO[bytes]:
        if self._file is None:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._file.seek(offset)
        return self._file


class _Shelved(NamedTuple):
    shelf: Shelf
    offset: int
    size: int

    def __bytes__(self) -> bytes:
        return self.shelf.read(self.offset, self.size)
