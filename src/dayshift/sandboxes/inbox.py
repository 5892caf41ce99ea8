"""Messages that arrive in a simulated world, and wait there until the agent is next woken."""

from typing import Any

from dayshift.sandboxes.world import World


class Inbox:
    def __init__(self, world: World) -> None:
        self._world = world
        self._unread: list[dict[str, Any]] = []

    def deliver(self, sender: str, text: str, **facts: Any) -> None:
        """Log a `message` event and hold the message. The agent will see all of `facts`."""
        message = {"sender": sender, **facts, "text": text}
        self._world.log("message", **message)
        self._unread.append(message)

    def has_unread(self) -> bool:
        return bool(self._unread)

    def take(self) -> list[dict[str, Any]]:
        """The unread messages, oldest first. They then count as read."""
        unread, self._unread = self._unread, []
        return unread
