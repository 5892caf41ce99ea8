"""The direct path to an OpenAI-compatible server. It costs a small part of litellm's CPU per call."""

import asyncio
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from dayshift.encoding import to_json
from dayshift.providers.base import Completion, Endpoint, Fault, Message, ToolSchema
from dayshift.providers.caching import prompt_for
from dayshift.providers.checks import TOOL_PARAMETERS
from dayshift.providers.replies import read_exception, read_wire
from dayshift.providers.wire import Wire

# Below the five seconds after which llama.cpp and vLLM hang up, so that no request meets a closing socket.
KEEP_ALIVE_S = 4


class DirectProvider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        base = urlsplit(endpoint.base_url or "")
        self._url = base._replace(path=f"{base.path.rstrip('/')}/chat/completions").geturl()
        # Looked up once: aiohttp's `trust_env` would do it in a thread for every request.
        self._proxy = None if proxy_bypass(base.hostname or "") else getproxies().get(base.scheme)
        params = dict(endpoint.params)
        self._headers = {"Content-Type": "application/json", **params.pop("extra_headers", {})}
        if endpoint.api_key:
            self._headers["Authorization"] = f"Bearer {endpoint.api_key}"
        extra_body = params.pop("extra_body", {})
        settings = {"model": endpoint.model.removeprefix("openai/"), **params, **extra_body}
        if endpoint.stream:
            settings |= {"stream": True, "stream_options": {"include_usage": True}}
        self._with_tools = {name: value for name, value in settings.items() if value is not None}
        self._without_tools = {
            name: value for name, value in self._with_tools.items() if name not in TOOL_PARAMETERS
        }
        self._session: aiohttp.ClientSession | None = None

    async def complete(self, messages: list[Message], tools: list[ToolSchema]) -> Completion | Fault:
        wire = Wire()
        try:
            settings = self._with_tools if tools else self._without_tools
            async with asyncio.timeout(self._endpoint.timeout_s):
                await self._post(to_json(settings | prompt_for(self._endpoint, messages, tools)), wire)
            return read_wire(wire, len(messages), self._endpoint.api_key)
        except Exception as error:
            return read_exception(error, wire, self._endpoint)

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None

    async def _post(self, body: bytes, wire: Wire) -> None:
        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE_S),
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        # A redirect would take the key and the prompt to an address that the user did not name.
        async with self._session.post(
            self._url, data=body, headers=self._headers, proxy=self._proxy, allow_redirects=False
        ) as response:
            wire.status, wire.headers = response.status, response.headers
            async for piece in response.content.iter_any():
                wire.receive(piece)
