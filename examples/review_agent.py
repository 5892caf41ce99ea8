"""An agent that drafts its next move, reviews the draft, and then acts. That is two model calls a turn."""

import json

REVIEW = """You drafted this as your next move:

{draft}

Check it against the policy and the records that you have read. Then make the move, corrected if need be."""


async def reply(messages, tools, client):
    draft = await client.complete(messages, tools)
    moves = [call["function"] for call in draft.get("tool_calls", [])]
    shown = json.dumps({"say": draft["content"], "call": moves})
    return await client.complete([*messages, {"role": "user", "content": REVIEW.format(draft=shown)}], tools)
