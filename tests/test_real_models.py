"""A small campaign through the command line, against real model servers."""

import json

import polars as pl
import pytest

from tests.support.command import dayshift
from tests.support.model_servers import llama_server, ollama_server

pytestmark = pytest.mark.real_server

QUESTIONS = "question,answer\nWhat is the capital of France?,Paris\nWhat is the capital of Italy?,Rome\n"
CAPITALS = {
    "suite": "questions",
    "file": "capitals.csv",
    "prompt": "question",
    "answer": "answer",
    "match": "contains",
}
WEATHER_SUITE = '''
from dayshift import Case, EndTurn, Grade, Suite

# The model is too small to call a tool without an example.
CALL = {"id": "a", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Rome"}'}}
EXAMPLE = [{"role": "user", "content": "Weather in Rome?"}, {"role": "assistant", "tool_calls": [CALL]}]

class Weather(Suite):
    name = "weather"
    version = "1"

    def cases(self):
        yield Case(id="paris", scenario="one_city")

    async def play(self, case, episode):
        asked = []

        def weather(city: str) -> EndTurn:
            """Look up the weather."""
            asked.append(city)
            return EndTurn("Sunny")

        await episode.chat(tools=[weather], history=EXAMPLE).say("Weather in Paris?")
        return {"asked": asked}

    def grade(self, case, outcome):
        return Grade(goal=outcome["asked"] == ["Paris"])
'''


@pytest.mark.parametrize(
    ("start", "suites"), [(llama_server, [CAPITALS, {"suite": "./weather.py"}]), (ollama_server, [CAPITALS])]
)
def test_token_totals_equal_the_servers_own(tmp_path, start, suites):
    (tmp_path / "capitals.csv").write_text(QUESTIONS)
    (tmp_path / "weather.py").write_text(WEATHER_SUITE)
    with start() as server:
        params = {"temperature": 0, "max_tokens": 32}
        model = {"name": "smol", "model": server.model, "base_url": server.url, "params": params}
        (tmp_path / "spec.json").write_text(json.dumps({"name": "real", "models": [model], "suites": suites}))
        result = dayshift("run", "spec.json", "--out", "run", cwd=tmp_path)
        assert result.code == 0, result.err
        totals = server.token_totals()
    calls = pl.read_parquet(tmp_path / "run/calls/*.parquet")
    read = calls["input_tokens"].sum() + calls["cached_input_tokens"].sum()
    assert (read, calls["output_tokens"].sum()) == totals
    assert pl.read_parquet(tmp_path / "run/cells/*.parquet")["goal"].all()
