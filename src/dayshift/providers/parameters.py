"""The model parameters that a spec may set, and the values that each takes."""

import difflib
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

Mistake = tuple[tuple[str, ...], str, str]
"""The place within a model's entry, what is wrong, and the fix."""


@dataclass(frozen=True)
class Kind:
    description: str
    accepts: Callable[[Any], bool]


def _number(low: float, high: float = math.inf) -> Kind:
    bounds = f"from {low} to {high}" if high < math.inf else f"of {low} or more"
    return Kind(
        f"a number {bounds}", lambda value: type(value) in (int, float) and low <= value <= min(high, 2**63)
    )


def _whole(low: int) -> Kind:
    return Kind(f"a whole number of {low} or more", lambda value: type(value) is int and low <= value < 2**63)


def _of(description: str, *types: type) -> Kind:
    return Kind(description, lambda value: isinstance(value, types))


def _all_text(values: Any) -> bool:
    return all(isinstance(value, str) for value in values)


FLAG, TEXT, MAPPING = _of("true or false", bool), _of("text", str), _of("a mapping", dict)
TEXT_OR_MAPPING = _of("text or a mapping", str, dict)
TEXTS = Kind("text or a list of texts", lambda value: isinstance(value, str | list) and _all_text(value))
HEADERS = Kind("a mapping of texts", lambda value: isinstance(value, dict) and _all_text(value.values()))

LIMITS = ("max_tokens", "max_completion_tokens")

STANDARD_PARAMETERS = {
    **dict.fromkeys(LIMITS, _whole(1)),
    "temperature": _number(0, 2),
    "top_p": _number(0, 1),
    "frequency_penalty": _number(-2, 2),
    "presence_penalty": _number(-2, 2),
    "seed": _whole(0),
    "stop": TEXTS,
    "tool_choice": TEXT_OR_MAPPING,
    "reasoning_effort": TEXT_OR_MAPPING,
    "extra_headers": HEADERS,
    **dict.fromkeys(("parallel_tool_calls", "store"), FLAG),
    **dict.fromkeys(
        ("service_tier", "verbosity", "user", "prompt_cache_key", "prompt_cache_retention"), TEXT
    ),
    **dict.fromkeys(("response_format", "logit_bias", "web_search_options", "extra_body"), MAPPING),
}
SERVER_PARAMETERS = {
    "top_k": _whole(-1),  # vLLM takes -1 for "all"
    "min_tokens": _whole(0),
    "num_ctx": _whole(1),
    **dict.fromkeys(("min_p", "top_a", "typical_p"), _number(0, 1)),
    **dict.fromkeys(("repeat_penalty", "repetition_penalty"), _number(0)),
    **dict.fromkeys(("cache_prompt", "include_reasoning"), FLAG),
    **dict.fromkeys(("grammar", "reasoning_format"), TEXT),
    **dict.fromkeys(("chat_template_kwargs", "reasoning", "thinking", "provider"), MAPPING),
}
"""Not OpenAI's, but common: llama.cpp, vLLM, Ollama, OpenRouter, Anthropic."""

OWNED_BY_HARNESS = {
    **dict.fromkeys(("messages", "system", "tools", "functions"), "Remove it: the suite sets it."),
    **dict.fromkeys(("stream", "stream_options"), "Set 'stream: true' beside 'params'."),
    **dict.fromkeys(("n", "best_of"), "Set 'observations' to repeat the cases."),
    **dict.fromkeys(
        ("retries", "num_retries", "max_retries"), "Set 'retry: {attempts: N}' for the campaign."
    ),
    **dict.fromkeys(("timeout", "request_timeout"), "Set 'timeout_s' beside 'params'."),
    **dict.fromkeys(("api_base", "base_url"), "Set 'base_url' beside 'params'."),
    **dict.fromkeys(("fallbacks", "drop_params"), "Remove it: it would change what is measured."),
    "model": "Set 'model' beside 'params'.",
    "api_key": "Put the key in an environment variable, and name that in 'api_key_env'.",
}
KEY_HEADERS = {"authorization", "api-key", "x-api-key", "x-goog-api-key"}


def as_sent(params: Mapping[str, Any]) -> Mapping[str, Any]:
    """The parameters with those of `extra_body` among them."""
    extra_body = params.get("extra_body")
    return {**params, **extra_body} if isinstance(extra_body, dict) else params


def check_parameters(params: Mapping[str, Any], providers_own: Collection[str] = ()) -> list[Mistake]:
    """`providers_own` names further parameters, whose values are left for the provider to judge."""
    kinds = STANDARD_PARAMETERS | SERVER_PARAMETERS
    mistakes: list[Mistake] = []
    for name, value in params.items():
        place = ("params", name)
        if name in OWNED_BY_HARNESS:
            mistakes.append(_owned(place))
        elif name not in kinds:
            if name not in providers_own:
                mistakes.append((place, f"Unknown parameter '{name}'.", _fix(name, [*kinds, *providers_own])))
        elif not kinds[name].accepts(value):
            shown = "what is given" if name == "extra_headers" else repr(value)[:60]
            mistakes.append((place, f"'{name}' cannot be {shown}.", f"Give {kinds[name].description}."))
        elif name == "extra_body":
            mistakes += [_owned((*place, inner)) for inner in value if inner in OWNED_BY_HARNESS]
        elif name == "extra_headers":
            message, fix = "A key in the spec would be stored with the run.", OWNED_BY_HARNESS["api_key"]
            mistakes += [
                ((*place, header), message, fix) for header in value if str(header).lower() in KEY_HEADERS
            ]
    return mistakes


def _owned(place: tuple[str, ...]) -> Mistake:
    return place, f"'{place[-1]}' cannot be set as a parameter.", OWNED_BY_HARNESS[place[-1]]


def _fix(name: str, known: list[str]) -> str:
    near = difflib.get_close_matches(str(name)[:100].lower(), known, n=1)
    guess = f"Did you mean '{near[0]}'? " if near else ""
    return f"{guess}To send it unchecked, put it under 'extra_body'."
