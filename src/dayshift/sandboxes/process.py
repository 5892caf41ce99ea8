"""Runs model-written code in bubblewrap."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Execution:
    exit_code: int
    stdout: str
    stderr: str
    files: dict[str, str]
    """The text files that the program made or changed."""
    limit: Literal["time", "output"] | None = None
    """The limit that ended it, if one did."""
