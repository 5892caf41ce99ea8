import asyncio
from datetime import datetime, timedelta

import pytest

from dayshift.sandboxes.inbox import Inbox
from dayshift.sandboxes.tools import ToolError
from dayshift.sandboxes.turns import Turns
from dayshift.sandboxes.world import World

START = datetime(2026, 3, 2, 9)


def work(pauses, message_after=None, has_work=True):
    """Plays a turn for each pause; None answers in words. Returns the stop and what was said when."""
    world = World(START)
    inbox = Inbox(world)
    turns = Turns(world, inbox, START + timedelta(hours=100))
    if message_after:
        world.schedule(timedelta(hours=message_after), lambda: inbox.deliver("Ada", "hello"))
    heard, pauses = [], iter(pauses)

    async def say(text):
        heard.append(((world.now - START) / timedelta(hours=1), text))
        if (hours := next(pauses)) is not None:
            turns.wait(hours)

    def briefing():
        return " ".join(message["text"] for message in inbox.take())

    return asyncio.run(turns.run(say, briefing, lambda: has_work, "go on")), heard


def test_a_message_cuts_a_wait_short_and_is_shown_once():
    assert work([24, 10, 1e15], message_after=5) == ("out_of_time", [(0, ""), (5, "hello"), (15, "")])


def test_an_agent_without_work_is_woken_only_by_a_message():
    assert work([1, 1], message_after=60, has_work=False) == ("finished", [(0, ""), (60, "hello")])


def test_an_agent_that_only_talks_is_reminded_twice_and_then_stopped():
    assert work([None] * 3) == ("stalled", [(0, ""), (0, "go on"), (0, "go on")])


def test_a_wait_must_be_positive():
    with pytest.raises(ToolError, match="more than 0"):
        work([-1])
