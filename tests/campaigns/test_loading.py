import json
from pathlib import Path

import pytest

from dayshift import InputError
from dayshift.campaigns.loading import load_plan
from tests.support.campaigns import TALLY
from tests.support.command import dayshift_here

LOCAL = "{model: openai/a, base_url: 'http://127.0.0.1:9/v1'"
SUITES = f"suites: [{TALLY}]\n"
MODELS = "models: [baseline/reference]\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plan_of(text, name="campaign.yaml"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_plan(name)


def test_every_mistake_is_told_at_once_with_its_line_and_nothing_is_written():
    Path("q.csv").write_text("question,answer\n1+1?,2\n")
    Path("campaign.yaml").write_text(
        "observatons: 2\n"
        "models:\n"
        "  - model: openai/a\n"
        "    base_url: http://127.0.0.1:9/v1\n"
        "    concurrency: -1\n"
        "    api_key_env: NO_SUCH_KEY\n"
        "    params: {temprature: 0}\n"
        "  - {name: openai/a, model: baseline/idle}\n"
        "suites:\n"
        "  - servise\n"
        "  - {suite: questions, file: missing.csv}\n"
        "  - {suite: questions, name: q, file: q.csv, answer: anser}\n"
    )
    result = dayshift_here("run", "campaign.yaml")
    expected = {
        1: "Did you mean 'observations'?",
        5: "greater than 0",
        6: "NO_SUCH_KEY is not set",
        7: "Did you mean 'temperature'?",
        8: "two models are named 'openai/a'",
        10: "Did you mean 'service'?",
        11: "missing.csv",
        12: "Did you mean 'answer'?",
    }
    lines = result.err.splitlines()
    assert (result.code, len(lines), Path("runs").exists()) == (2, len(expected), False)
    for line, (number, text) in zip(lines, expected.items(), strict=True):
        assert line.startswith(f"error: campaign.yaml:{number}: ")
        assert text in line


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a campaign spec"),
        ("models: [a\nsuites: 1", "not valid YAML"),
        (MODELS + SUITES + "seed: 1\nseed: 2", ":4: found duplicate key"),
        (MODELS, "'suites' is missing"),
        (MODELS + SUITES + "observations: true", "not a number"),
        (MODELS + SUITES + "budget_usd: .nan", "budget_usd"),
        (MODELS + SUITES + "private_seed_env: NO_SUCH_SEED", "NO_SUCH_SEED is not set"),
        (MODELS + SUITES + "roles: {model: baseline/idle}", "is the contestant's"),
        (SUITES + "models: [baseline/referense]", "Did you mean 'baseline/reference'"),
        (SUITES + "models: [{model: baseline/idle, params: {rate: 1}}]", "Only baseline/sloppy"),
        (SUITES + "models: [{model: openai/a, base_url: localhost}]", "not an address"),
        (SUITES + f"models: [{LOCAL}, account: team}}]", "unknown account"),
        (SUITES + f"models: [{LOCAL}, tariff: {{input: 1, ouput: 1}}}}]", "Did you mean 'output'"),
        (SUITES + f"models: [{LOCAL}}}]\nbudget_usd: 5", "a cap needs a price"),
        (MODELS + f"suites: [{TALLY}, {TALLY}]", "two suites are named"),
        (MODELS + f"suites: [{{suite: {TALLY}, limt: 1}}]", "Did you mean 'limit'"),
        (MODELS + f"suites: [{{suite: {TALLY}, scenario: c11}}]", "Did you mean 'c1'"),
        (MODELS + f"suites: [{{suite: {TALLY}, split: private}}]", "needs `private_seed_env`"),
        (MODELS + f"suites: [{{suite: {TALLY}, size: 501}}]\nobservations: 10000", "the limit is 5,000,000"),
        ("#" * 1_000_001, "larger than the limit"),
        ("a: " + "[" * 5000, "nested more than"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "aliases"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_spec_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        plan_of(text)


@pytest.mark.parametrize(
    "entry",
    [
        LOCAL + ", api_key: sk-secret}",
        LOCAL + ", api_key_env: sk-secret}",
        LOCAL + ", params: {extra_headers: {Authorization: sk-secret}}}",
        "{model: openai/a, base_url: 'http://me:sk-secret@127.0.0.1/v1'}",
    ],
)
def test_key_typed_into_the_spec_is_refused_and_not_repeated(entry):
    with pytest.raises(InputError) as refusal:
        plan_of(SUITES + f"models: [{entry}]")
    assert "sk-secret" not in str(refusal.value)


def test_key_comes_from_the_environment_before_dotenv(monkeypatch):
    Path(".env").write_bytes("\ufeffMY_KEY=from-file\r\n".encode())
    text = SUITES + f"models: [{LOCAL}, api_key_env: MY_KEY}}]"
    assert plan_of(text).models["openai/a"].endpoint.api_key == "from-file"
    monkeypatch.setenv("MY_KEY", "exported")
    assert plan_of(text).models["openai/a"].endpoint.api_key == "exported"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_json_spec_as_windows_saves_it(encoding):
    spec = {"name": "café", "models": ["baseline/idle"], "suites": [str(TALLY)]}
    text = json.dumps(spec, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    assert plan_of(text.encode(encoding), "campaign.json").name == "café"


def test_defaults_and_a_sweep_give_a_model_for_each_value():
    plan = plan_of(
        SUITES + "defaults: {base_url: 'http://127.0.0.1:9/v1', params: {temperature: 0}}\n"
        "models: [{model: openai/a, sweep: {reasoning_effort: [low, high]}}, baseline/idle]"
    )
    assert {name: model.spec.params for name, model in plan.models.items()} == {
        "openai/a (reasoning_effort=low)": {"temperature": 0, "reasoning_effort": "low"},
        "openai/a (reasoning_effort=high)": {"temperature": 0, "reasoning_effort": "high"},
        "baseline/idle": {},
    }


def test_paths_are_relative_to_the_spec_and_a_large_limit_means_every_case():
    Path("sub").mkdir()
    Path("sub/q.csv").write_text("question,answer\n1+1?,2\n2+2?,4\n")
    assert plan_of(MODELS + "suites: [{suite: q.csv, limit: 99}]", "sub/c.yaml").cells_per_model == 2


def test_private_seed_adds_a_split_and_is_kept_nowhere(monkeypatch):
    monkeypatch.setenv("HELD_OUT", "my-private-seed")
    plan = plan_of(MODELS + "suites: [{suite: buyer, category: normal}]\nprivate_seed_env: HELD_OUT")
    cases = plan.suites["buyer"].cases
    assert sorted(case.split for case in cases) == ["private"] * 6 + ["public"] * 6
    assert b"my-private-seed" not in plan.frozen().model_dump_json().encode() + b"".join(
        c.body for c in cases
    )


@pytest.mark.parametrize("flags", [[], ["-m", "baseline/idle"], ["campaign.yaml", "--limit", "1"]])
def test_run_needs_either_a_spec_or_flags(flags):
    result = dayshift_here("run", *flags)
    assert (result.code, result.err.startswith("error: ")) == (2, True)


def test_role_without_a_key_is_told_that_the_default_server_is_not_its_own():
    spec = {
        "defaults": {"base_url": "http://127.0.0.1:9/v1"},
        "models": ["openai/a"],
        "roles": {"judge": "openai/b"},
        "suites": [str(TALLY)],
    }
    with pytest.raises(InputError, match=r"(?s)OPENAI_API_KEY is not set.*`defaults` do not apply to roles"):
        load_plan(spec)
