"""A cluster as the rest of the orchestrator sees it: nodes, and workers that can be called and killed."""

import contextlib
from typing import Any, Protocol


class WorkerLost(Exception):
    pass


class NodeClosed(WorkerLost):
    """The node is alive but takes no new work, as when it is being drained."""


class Handle(Protocol):
    async def call(self, method: str, *arguments: Any) -> Any:
        """Raises `WorkerLost`."""

    def kill(self) -> None: ...


class Cluster(Protocol):
    def nodes(self) -> dict[str, int]:
        """The cores of each live node, by its id."""

    async def spawn(self, node: str) -> Handle:
        """Raises `WorkerLost`, or `InputError` if the node cannot run this version of Dayshift."""


class HeadStart:
    """A cluster whose first worker is started before it is asked for, since that takes a second or two."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._started: dict[str, Handle] = {}

    async def start(self) -> None:
        node = next(iter(self.nodes()))
        with contextlib.suppress(WorkerLost):
            self._started[node] = await self._cluster.spawn(node)

    def close(self) -> None:
        """Ends a worker that was never asked for, since the cluster may outlive the campaign."""
        while self._started:
            with contextlib.suppress(Exception):  # the cluster itself may be gone
                self._started.popitem()[1].kill()

    def nodes(self) -> dict[str, int]:
        return self._cluster.nodes()

    async def spawn(self, node: str) -> Handle:
        return self._started.pop(node, None) or await self._cluster.spawn(node)
