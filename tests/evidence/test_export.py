import json

import polars as pl

from dayshift import open_run
from tests.support.campaigns import run_here, spec_for
from tests.support.command import dayshift_here
from tests.support.standin import StandIn, say

SECRETIVE = """
from dayshift import Case, Check, Grade, Suite

class Riddle(Case):
    prompt: str
    key: str

class Riddles(Suite):
    name, held_out = "riddles", True

    def cases(self):
        number = self.random().randrange(10**9)
        yield Riddle(id="r", prompt=f"prompt-{number}", key=f"answer-key-{number}")

    async def play(self, case, episode):
        def look(at: str) -> str:
            return "seen"
        await episode.chat(tools=[look]).say(case.prompt)
        return case.key

    def grade(self, case, outcome):
        return Grade(goal=True, checks=[Check(name="solved", passed=False, reason=f"wanted {case.key}")])
"""


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return "".join(
        pl.read_parquet(f).write_json() if f.suffix == ".parquet" else f.read_text() for f in files
    )


def test_full_bundle_verifies_without_the_run_or_the_suite_file(run, suite_file, tmp_path):
    digest = dayshift_here("export", run, tmp_path / "bundle", "--json").json["digest"]
    assert digest == open_run(run).digest
    suite_file.unlink()
    run.rename(tmp_path / "gone")
    assert dayshift_here("verify", tmp_path / "bundle", "--trust-code", "--digest", digest).out.endswith(
        "OK 8/8 cells\n"
    )


def test_export_refuses_a_folder_with_files_and_a_changed_run(run, tmp_path):
    assert dayshift_here("export", run, tmp_path).code == 2
    (run / "tariffs.json").write_text("{}")
    assert "does not verify" in dayshift_here("export", run, tmp_path / "new").err


def test_public_bundle_keeps_results_and_traces_and_drops_the_secrets(tmp_path, monkeypatch):
    def answer(seen):
        if len(seen.messages) > 1:
            return "<think>deep-thought</think> No."
        return say(calls=[("look", {"at": seen.messages[0]["content"]})], reasoning_content="deep-thought")

    monkeypatch.setenv("SEED", "my-private-seed")
    (tmp_path / "riddles.py").write_text(SECRETIVE)
    run, bundle = tmp_path / "run", tmp_path / "public"
    with StandIn(answer) as server:
        suite, model = {"suite": str(tmp_path / "riddles.py")}, {"tariff": {"input": 1, "output": 1}}
        run_here(spec_for(server, "a", suite, model, private_seed_env="SEED"), run)
    cases = map(json.loads, (run / "cases/riddles.jsonl").read_text().splitlines())
    prompts = {case["split"]: case["case"]["fields"]["prompt"] for case in cases}
    assert dayshift_here("export", run, bundle, "--public").code == 0

    for secret in ("answer-key", "deep-thought", prompts["private"], "@private", str(tmp_path)):
        assert (secret in contents(run), secret in contents(bundle)) == (True, False), secret
    assert "my-private-seed" not in contents(run) + contents(bundle)
    assert prompts["public"] in (bundle / "traces.jsonl").read_text()
    assert open_run(bundle).results.equals(open_run(run).results)
    verdict = dayshift_here("verify", bundle)
    assert (verdict.code, "grades cannot be checked" in verdict.out, "OK" in verdict.out) == (0, True, False)


def test_public_bundle_drops_headers_and_the_folder_of_an_agent(suite_file, tmp_path):
    (tmp_path / "agent.py").write_text("def reply(messages, tools):\n    return 'done'\n")
    model = {"params": {"temperature": 0.25, "extra_headers": {"X-Team": "night-shift"}}}
    with StandIn() as server:
        spec = spec_for(server, "a", {"suite": str(suite_file), "size": 1}, model)
        spec["models"].append({"name": "agent", "python": f"{tmp_path / 'agent.py'}:reply"})
        run_here(spec, tmp_path / "run")
    assert dayshift_here("export", tmp_path / "run", tmp_path / "public", "--public").code == 0
    published = contents(tmp_path / "public")
    assert ("night-shift" in published, str(tmp_path) in published) == (False, False)
    assert "temperature" in published and "agent.py:reply" in published
