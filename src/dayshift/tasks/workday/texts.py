"""Reads the suite's data files."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def texts(path: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{path}.toml").read_text(encoding="utf-8"))
