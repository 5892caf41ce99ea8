import asyncio
import copy

import pytest

from dayshift.encoding import plain
from dayshift.providers.base import Completion, Endpoint
from dayshift.providers.connect import connect
from tests.support.standin import StandIn


@pytest.fixture(scope="session")
def shared_server():
    with StandIn() as server:
        yield server


@pytest.fixture
def server(shared_server):
    shared_server.requests.clear()
    shared_server.answer = lambda seen: "ok"
    return shared_server


@pytest.fixture
def call():
    """Makes one call, and holds it to what every call promises: arguments unchanged, message storable."""

    async def once(endpoint, messages, tools):
        provider = connect(endpoint)
        try:
            return await provider.complete(messages, tools)
        finally:
            await provider.close()

    def call(endpoint, messages=({"role": "user", "content": "Hello"},), tools=()):
        arguments = list(messages), list(tools)
        before = copy.deepcopy(arguments)
        result = asyncio.run(once(endpoint, *arguments))
        assert arguments == before
        if isinstance(result, Completion):
            assert plain(result.message) == result.message
        return result

    return call


@pytest.fixture
def ask(server, call):
    """Has the stand-in give `reply` to one call, which must be exactly one request."""

    def ask(reply, *arguments, model="openai/small", **settings):
        server.answer = lambda seen: reply
        before = len(server.requests)
        result = call(Endpoint(model, server.url, **settings), *arguments)
        assert len(server.requests) == before + 1, result
        return result

    return ask
