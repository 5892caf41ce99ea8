"""Anthropic's models cache a prompt only up to the places that are marked."""

from dayshift.providers.base import Endpoint, Message, ToolSchema
from dayshift.providers.checks import is_anthropic
from dayshift.providers.messages import sendable

MARK = {"cache_control": {"type": "ephemeral"}}


def prompt_for(endpoint: Endpoint, messages: list[Message], tools: list[ToolSchema]) -> dict[str, object]:
    """The `messages` and `tools` of a request, as copies with any cache marks on."""
    messages = sendable(messages)
    if endpoint.prompt_cache and is_anthropic(endpoint.model):
        newest = len(messages) - 1
        messages = [
            _marked(message) if index == newest or (index == 0 and message["role"] == "system") else message
            for index, message in enumerate(messages)
        ]
        tools = [*tools[:-1], *(tool | MARK for tool in tools[-1:])]
    return {"messages": messages, "tools": tools} if tools else {"messages": messages}


def _marked(message: Message) -> Message:
    content = message.get("content")
    if not isinstance(content, str) or not content.strip():
        return message  # a mark on empty text is refused
    return message | {"content": [{"type": "text", "text": content} | MARK]}
