"""Tools whose name and arguments come from a data file, and not from a function's own signature."""

import inspect
from collections.abc import Callable
from typing import Any

from dayshift.sandboxes.tools import Tool


def declared_tool(
    name: str, description: str, types: dict[str, Any], run: Callable[[dict[str, Any]], Any]
) -> Tool:
    """A tool with a required argument for each of `types`. `run` gets the checked arguments by name."""

    def tool(**arguments: Any) -> Any:
        return run(arguments)

    parameters = [inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY) for key in types]
    tool.__name__, tool.__doc__, tool.__annotations__ = name, description, types
    tool.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return tool
