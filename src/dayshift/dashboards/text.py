"""Keeps text from users and models from acting on a terminal."""

import json
import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """`text` with escape sequences and direction overrides spelt out. Newlines and tabs stay."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return inert(text).replace("\n", " ").replace("\t", " ")


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def console(stderr: bool = False) -> "Console":
    """A console that reads no markup, and does not squeeze tables when its output is piped."""
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = max(made.width, 200)
    return made
