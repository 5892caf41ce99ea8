"""Errors that the user can put right. The command line shows them without a traceback."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One mistake in what the user gave us."""

    message: str
    fix: str = ""
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return " ".join(part for part in (place and f"{place}:", self.message, self.fix) if part)


class InputError(Exception):
    """Bad input, found before anything was spent. Holds every mistake that was found."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def suggest(word: object, choices: Iterable[str]) -> str:
    """The fix for a name that is not among `choices`: the nearest one, or else the list."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := difflib.get_close_matches(str(word)[:100].casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:20])}{', …' if len(names) > 20 else ''}." if names else ""
