"""A user's files: their bytes and text, and why one cannot be read or written."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dayshift.errors import InputError, Problem, suggest

MAX_DEPTH = 40


def read_bytes(path: Path, limit: int) -> bytes:
    """The file's bytes. Raises `InputError` if it is missing, unreadable or longer than `limit`."""
    try:
        with path.open("rb") as file:
            data = b"" if (too_long := path.stat().st_size > limit) else file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(Problem("no such file.", _similar_file(path), str(path))) from None
    except OSError as error:
        fix = "Give the path of a file that you can read."
        raise InputError(Problem(f"cannot be read: {error.strerror}.", fix, str(path))) from None
    if too_long or len(data) > limit:
        raise InputError(Problem(f"larger than the limit of {limit / 1e6:g} MB.", "Split it.", str(path)))
    return data


def decode(data: bytes) -> str:
    """UTF-8, or what Windows saves: UTF-16 with a byte-order mark, or Windows-1252."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def too_deep(file: str, line: int | None = None) -> InputError:
    return InputError(Problem(f"nested more than {MAX_DEPTH} levels deep.", "Flatten it.", file, line))


def unwritable(path: Path, error: OSError, fix: str) -> InputError:
    return InputError(Problem(f"cannot be written: {error.strerror}.", fix, str(path)))


@contextmanager
def writing_to(path: Path, fix: str = "Give another path.") -> Iterator[None]:
    """Turns a failure to write into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise unwritable(path, error, fix) from None


def _similar_file(path: Path) -> str:
    fix = suggest(path.name, (other.name for other in path.parent.glob("*") if other.is_file()))
    return fix if fix.startswith("Did you mean") else "Check the path."
