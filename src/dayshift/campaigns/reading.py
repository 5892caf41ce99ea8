"""What the steps of loading a spec share: the document, the environment, and the mistakes found so far."""

import io
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from dotenv import dotenv_values
from pydantic import BaseModel, ValidationError

from dayshift.errors import Problem
from dayshift.inputs.documents import MAX_BYTES, Document, Place
from dayshift.inputs.files import decode, read_bytes

M = TypeVar("M", bound=BaseModel)


@dataclass
class Reading:
    document: Document
    folder: Path
    """What the spec's paths are relative to."""
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def refuse(self, place: Place, message: str, fix: str = "") -> None:
        self.problems.append(self.document.problem(place, message, fix))

    @cached_property
    def dotenv(self) -> dict[str, str]:
        """The `.env` beside the spec, over the one in the current folder."""
        values: dict[str, str] = {}
        for path in (Path(".env"), self.folder / ".env"):
            if path.is_file():
                found = dotenv_values(stream=io.StringIO(decode(read_bytes(path, MAX_BYTES))))
                values |= {name: value for name, value in found.items() if value}
        return values

    def variable(self, name: str) -> str | None:
        return (os.environ.get(name) or self.dotenv.get(name) or "").strip() or None

    def key(self, variable: str, place: Place, hint: str = "") -> str | None:
        if (key := self.variable(variable)) is None:
            fix = f"Export it, or put {variable}=… in a .env file beside the spec. {hint}".strip()
            self.refuse(place, f"the key variable {variable} is not set.", fix)
        elif not (key.isascii() and key.isprintable()):
            self.refuse(place, f"{variable} holds a character that no key has.", "Paste it again.")
        return key


def salvage(model: type[M], data: Any) -> M | None:
    """`data` without the keys that are wrong, so that the rest can still be checked in the same pass."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        wrong = {finding["loc"][0] for finding in error.errors() if finding["loc"]}
        if isinstance(data, dict) and wrong & data.keys():
            return salvage(model, {key: value for key, value in data.items() if key not in wrong})
        return None
