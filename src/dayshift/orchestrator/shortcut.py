"""A Unix socket between the ledger and a worker on the same machine, for `poll` and `push` alone.

An actor call costs milliseconds of CPU, and two of them lie between a reply and the episode's next request.
Ray still starts, watches and kills the worker, and carries the messages of workers on other machines.
"""

import asyncio
import contextlib
import os
import socket
import struct
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from dayshift.orchestrator.handles import Handle, WorkerLost

_HEADER = struct.Struct("!?Q")
"""Whether an answer is wanted, and the size of the batch."""

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


async def with_shortcut(handle: Handle) -> Handle:
    """The same handle if the worker cannot reach a socket of ours."""
    if not hasattr(socket, "AF_UNIX"):
        return handle
    # Batches are pickles, so the socket is in a folder that only this user can enter.
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "ledger")
        with socket.create_server(path, family=socket.AF_UNIX) as listener:
            if await handle.call("take_shortcut", path):
                listener.setblocking(False)
                connection, _ = listener.accept()
                return _Shortcut(handle, await asyncio.open_unix_connection(sock=connection))
    return handle


class _Shortcut:
    def __init__(self, handle: Handle, streams: Streams) -> None:
        self._handle = handle
        self._reader, self._writer = streams

    async def call(self, method: str, *arguments: Any) -> Any:
        if method not in ("poll", "push"):
            return await self._handle.call(method, *arguments)
        _write(self._writer, *arguments, wants_answer=method == "poll")
        try:
            return (await _read(self._reader))[1] if method == "poll" else None
        except (EOFError, OSError):
            raise WorkerLost("its process ended, or failed to answer") from None

    def kill(self) -> None:
        self._writer.transport.abort()
        self._handle.kill()


async def connect_to_ledger(path: str) -> Streams | None:
    if not hasattr(socket, "AF_UNIX"):
        return None
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError:
        connection.close()
        return None
    # A process that suite code forks would hold the socket open, and so hide this worker's death.
    os.register_at_fork(after_in_child=connection.close)
    return await asyncio.open_unix_connection(sock=connection)


async def serve_ledger(
    streams: Streams, push: Callable[[bytes], Awaitable[None]], news: Callable[[], Awaitable[bytes]]
) -> None:
    """The worker's end. Returns when the ledger is gone. Any failure closes the socket, which tells it."""
    reader, writer = streams

    async def answer() -> None:
        _write(writer, await news(), wants_answer=False)

    try:
        async with asyncio.TaskGroup() as answers:
            while True:
                wants_answer, batch = await _read(reader)
                await push(batch)
                if wants_answer:
                    answers.create_task(answer())
    except* (EOFError, OSError):
        pass
    finally:
        writer.transport.abort()


def _write(writer: asyncio.StreamWriter, batch: bytes, *, wants_answer: bool) -> None:
    if not writer.is_closing():
        writer.write(_HEADER.pack(wants_answer, len(batch)) + batch)


async def _read(reader: asyncio.StreamReader) -> tuple[bool, bytes]:
    wants_answer, size = _HEADER.unpack(await reader.readexactly(_HEADER.size))
    return wants_answer, await reader.readexactly(size)
