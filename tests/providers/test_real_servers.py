"""Both paths against llama.cpp and Ollama, serving a real model."""

import json

import pytest

from dayshift.providers.base import Endpoint
from tests.support.model_servers import llama_server, ollama_server

pytestmark = pytest.mark.real_server

PARAMS = {"temperature": 0, "max_tokens": 8}
QUESTION = [{"role": "user", "content": "What is the capital of France?"}]
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "weather", "description": "", "parameters": CITY}}]
EXAMPLE = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Rome"}'}}
# The model is too small to call a tool without an example.
WEATHER_CHAT = [
    {"role": "user", "content": "Weather in Rome?"},
    {"role": "assistant", "content": None, "tool_calls": [EXAMPLE]},
    {"role": "user", "content": "Weather in Paris?"},
]


@pytest.fixture(scope="module")
def llama():
    with llama_server(context=512) as server:
        yield server


def totals(results):
    read = sum(
        result.usage["input_tokens"] + result.usage.get("cached_input_tokens", 0) for result in results
    )
    return read, sum(result.usage["output_tokens"] for result in results)


def test_llama_cpp_gives_one_answer_on_every_path_with_its_own_token_counts(llama, call):
    before = llama.token_totals()
    params = PARAMS | {"cache_prompt": False}
    results = [
        call(Endpoint(llama.model, llama.url, params=params, transport=path, stream=stream), QUESTION)
        for path in ("direct", "litellm")
        for stream in (False, True)
    ]
    assert "Paris" in results[0].message["content"]
    assert all((result.message, result.usage) == (results[0].message, results[0].usage) for result in results)
    assert [result.first_token_s is not None for result in results] == [False, True, False, True]
    assert totals(results) == tuple(
        now - then for now, then in zip(llama.token_totals(), before, strict=True)
    )


@pytest.mark.parametrize(("path", "stream"), [("direct", True), ("litellm", False)])
def test_a_real_tool_call_arrives_and_can_be_sent_back(llama, call, path, stream):
    endpoint = Endpoint(
        llama.model, llama.url, params=PARAMS | {"max_tokens": 32}, transport=path, stream=stream
    )
    message = call(endpoint, WEATHER_CHAT, TOOLS).message
    made = message["tool_calls"][0]
    assert (made["function"]["name"], json.loads(made["function"]["arguments"])) == (
        "weather",
        {"city": "Paris"},
    )
    result = {"role": "tool", "tool_call_id": made["id"], "content": "Sunny"}
    assert call(endpoint, [*WEATHER_CHAT, message, result], TOOLS).usage["output_tokens"] > 0


@pytest.mark.parametrize(("path", "stream"), [("direct", False), ("direct", True), ("litellm", False)])
def test_real_context_overflow_is_the_models_failure(llama, call, path, stream):
    endpoint = Endpoint(llama.model, llama.url, params=PARAMS, transport=path, stream=stream)
    assert call(endpoint, [{"role": "user", "content": "word " * 900}]).stop == "context_overflow"


def test_ollama_answers_on_every_path_with_its_own_token_counts(call):
    with ollama_server() as ollama:
        endpoints = [
            Endpoint(ollama.model, ollama.url, params=PARAMS),
            Endpoint(ollama.model, ollama.url, params=PARAMS, stream=True),
            Endpoint("openai/smol", f"{ollama.url}/v1", params=PARAMS, transport="direct", stream=True),
        ]
        results = [call(endpoint, QUESTION) for endpoint in endpoints]
        assert all("Paris" in result.message["content"] for result in results)
        assert [result.first_token_s is not None for result in results] == [False, True, True]
        assert call(Endpoint("ollama_chat/absent", ollama.url)).kind == "unknown_model"
        assert totals(results) == ollama.token_totals()
