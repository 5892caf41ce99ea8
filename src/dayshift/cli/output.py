"""What every command shares: exit codes, `--json`, and the two output streams."""

import json
import sys
from enum import IntEnum
from typing import Annotated, Any

import typer

from dayshift.dashboards.text import inert
from dayshift.errors import InputError

MAX_PROBLEMS_SHOWN = 50

JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    UNSCORED = 3
    INTERRUPTED = 130


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_lines(*lines: str) -> None:
    for line in lines:
        print(inert(line))


def note(text: str) -> None:
    """A line for the person watching, on stderr."""
    print(inert(text), file=sys.stderr, flush=True)


def print_problems(error: InputError) -> None:
    for problem in error.problems[:MAX_PROBLEMS_SHOWN]:
        note(f"error: {problem}")
    if (more := len(error.problems) - MAX_PROBLEMS_SHOWN) > 0:
        note(f"… and {more:,} more.")
