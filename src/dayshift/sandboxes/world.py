"""An episode's simulated clock, the things that will happen on it, and the log of what did."""

import heapq
import itertools
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from dayshift.encoding import plain

Event = dict[str, Any]
"""`id` (its place in the log), `at`, `kind`, `step` (effects so far), and whatever the suite adds."""


class World:
    """Get one from `episode.world(start)`.

    Return `world.events` in the outcome, under the key `events`. Checks can then point at an event by
    its id, and transcripts show each event in its place.
    """

    def __init__(self, start: datetime, step: Callable[[], int] = lambda: 0) -> None:
        self.now = start
        self.events: list[Event] = []
        self._step = step
        self._agenda: list[tuple[datetime, int, Callable[[], object]]] = []
        self._order = itertools.count()

    def log(self, kind: str, /, **facts: Any) -> Event:
        """Record that something happened now. The facts are copied, so later changes do not reach the log."""
        event = {"id": len(self.events), "at": self.now.isoformat(), "kind": kind, "step": self._step()}
        if clashes := event.keys() & facts.keys():
            raise ValueError(f"an event's facts cannot be named {sorted(clashes)}")
        event |= plain(facts)
        self.events.append(event)
        return event

    def schedule(self, when: datetime | timedelta, happen: Callable[[], object]) -> None:
        """Call `happen` at a time, or after a delay, whether or not the agent acts."""
        at = self.now + when if isinstance(when, timedelta) else max(when, self.now)
        heapq.heappush(self._agenda, (at, next(self._order), happen))

    def advance(self, to: datetime | timedelta, until: Callable[[], object] = lambda: False) -> None:
        """Let time pass, and what is due happen in order. Stop early at the instant when `until()` holds."""
        end = self.now + to if isinstance(to, timedelta) else max(to, self.now)
        while self._agenda and self._agenda[0][0] <= end:
            if self._agenda[0][0] > self.now and until():
                return
            self.now, _, happen = heapq.heappop(self._agenda)
            happen()
        if not until():
            self.now = end
