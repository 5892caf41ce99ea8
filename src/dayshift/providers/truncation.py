"""Notices a server that cuts a long prompt short without saying so, as Ollama does."""

from dayshift.providers.base import Completion, Message, prompt_tokens

MIN_CHARACTERS = 2000
"""A shorter prompt is never suspected."""


def looks_truncated(messages: list[Message], completion: Completion) -> bool:
    """Prose has 3 to 6 characters to a token. A server that cuts a prompt tends to stop at a power of two."""
    if not (usage := completion.usage) or "input_tokens" not in usage:
        return False
    tokens = prompt_tokens(usage)
    characters = sum(len(text) for message in messages if isinstance(text := message.get("content"), str))
    at_a_limit = tokens >= 256 and _distance_to_power_of_two(tokens) <= 2
    return characters > MIN_CHARACTERS and characters > tokens * (5 if at_a_limit else 8)


def _distance_to_power_of_two(number: int) -> int:
    above = 1 << number.bit_length()
    return min(number - above // 2, above - number)
