"""Work in turns: no time passes while the agent acts, and a tool that ends the turn lets it pass."""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Literal

from dayshift.sandboxes.inbox import Inbox
from dayshift.sandboxes.tools import EndTurn, ToolError
from dayshift.sandboxes.world import World

MAX_REMINDERS = 2

Stop = Literal["finished", "out_of_time", "stalled"]


class Turns:
    """Give the agent `wait` as a tool. Tools that ask, escalate or complete return `end()`.

    Each pause while there is work is logged as a `waited` event, with its `hours` and whether a message
    `interrupted` it.
    """

    def __init__(self, world: World, inbox: Inbox, horizon: datetime) -> None:
        self._world, self._inbox, self._horizon = world, inbox, horizon
        self._pause: timedelta | None = None

    def wait(self, hours: float) -> EndTurn:
        """End your turn. You are woken by the next message, or after `hours` if none comes."""
        if hours <= 0:
            raise ToolError("hours must be more than 0.")
        return self.end(hours)

    def end(self, hours: float = 0) -> EndTurn:
        """End the turn. The next starts with the first message, or after `hours`, to the nearest minute."""
        hours_left = (self._horizon - self._world.now) / timedelta(hours=1)
        self._pause = timedelta(minutes=round(min(max(hours, 0), hours_left) * 60))
        return EndTurn()

    async def run(
        self,
        say: Callable[[str], Awaitable[object]],
        briefing: Callable[[], str],
        has_work: Callable[[], bool],
        reminder: str,
    ) -> Stop:
        """Wake the agent with `briefing()`, which must empty the inbox, until the work or the time runs out.

        An agent without work sleeps until a message comes. One that answers in words, without ending its
        turn, is sent `reminder`.
        """
        while await self._turn(say, briefing(), reminder):
            if has_work():
                self._sleep()
            else:
                self._world.advance(self._horizon, until=self._inbox.has_unread)
            if self._world.now >= self._horizon:
                return "out_of_time" if has_work() else "finished"
        return "stalled" if has_work() else "finished"

    async def _turn(self, say: Callable[[str], Awaitable[object]], briefing: str, reminder: str) -> bool:
        self._pause = None
        for text in [briefing, *[reminder] * MAX_REMINDERS]:
            await say(text)
            if self._pause is not None:
                return True
        return False

    def _sleep(self) -> None:
        start = self._world.now
        self._world.advance(self._pause or timedelta(), until=self._inbox.has_unread)
        if hours := (self._world.now - start) / timedelta(hours=1):
            self._world.log("waited", hours=hours, interrupted=self._inbox.has_unread())
