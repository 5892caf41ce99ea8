"""Writes that a crash cannot leave half done."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

PARTIAL = ".partial"


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Hidden, and without the final suffix, so that a reader of the folder never picks it up.
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def write_if_changed(path: Path, data: bytes) -> None:
    write_pieces_if_changed(path, lambda: [data])


def write_pieces_if_changed(path: Path, pieces: Callable[[], Iterable[bytes]]) -> None:
    """For a file that need not fit in memory."""
    if path.exists():
        with path.open("rb") as file:
            if all(file.read(len(piece)) == piece for piece in pieces()) and not file.read(1):
                return
    write_atomically(path, pieces())


def sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
