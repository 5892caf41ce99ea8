import asyncio
from decimal import Decimal

import pytest

from benchmarks.forecast_quality import measure
from dayshift.campaigns.forecast import forecast
from dayshift.campaigns.loading import load_plan
from tests.support import errands
from tests.support.datasets import call, cell, dataset

PER_INPUT = {"input": 1, "output": 0}


def model(name="m", tariff=PER_INPUT, **settings):
    return {
        "name": name,
        "model": f"openai/{name}",
        "base_url": "http://127.0.0.1:9/v1",
        "tariff": tariff,
    } | settings


def plan_of(*models, suite=None, **spec):
    suites = [{"suite": errands.__file__} | (suite or {})]
    return load_plan({"models": list(models or [model()]), "suites": suites} | spec, need_keys=False)


def run_of(plan, numbers, name="m", status="scored", **columns):
    """A run in which these cases were played: a long one for $10 and 30 s, a short one for $1 and 3 s."""
    suite = plan.suites["errands"]
    cells, calls = [], []
    for case in (case for case in suite.cases if int(case.id[1:]) in numbers):
        binding = {
            "case_digest": case.digest,
            "suite_digest": suite.digest,
            "model_digest": plan.models[name].digest,
        }
        row = cell(
            name, case.id, suite="errands", scenario=case.scenario, category=case.category, status=status
        )
        cells.append(row | binding)
        size = 10 if case.category == "long" else 1
        calls.append(call(name, size * 10**6, suite="errands", case=case.id, latency_s=3.0 * size) | columns)
    return dataset(cells, calls)


PILOT = [0, 1, 4, 5]


def test_a_baseline_gives_turns_tokens_and_a_range_for_every_observation():
    result = forecast(plan_of(observations=2))
    total = result.total
    assert total.calls == 160
    assert total.input_tokens == pytest.approx(160 * 10_000, rel=0.01)
    assert float(total.cost_usd) == pytest.approx(1.6, rel=0.01)
    assert total.low_usd < total.cost_usd < total.high_usd
    assert result.cell_usd("m", "errands") == total.cost_usd / 80
    assert 0 < result.detectable_difference["errands"] < forecast(plan_of()).detectable_difference["errands"]


def test_cache_marks_and_hits_are_allowed_for():
    tariff = PER_INPUT | {"cached_input": 0.1, "cache_write": 1.25}
    claude = {"model": "anthropic/claude-sonnet-4-6", "tariff": tariff}
    result = forecast(
        plan_of(model(tariff=tariff), claude, claude | {"name": "unasked", "prompt_cache": False})
    )
    first_and_second_turn = [1 + 0.1, 1.25 + 0.1, 1 + 1]
    found = [float(line.total.cost_usd) / 0.4 for line in result.models]
    assert found == pytest.approx(first_and_second_turn, rel=0.01)


def test_output_grows_with_reasoning_and_stops_at_the_limit():
    thinking = {"reasoning_effort": "high"}
    models = model(), model("deep", params=thinking), model("cut", params=thinking | {"max_tokens": 5})
    plain, deep, cut = (line.total.output_tokens for line in forecast(plan_of(*models)).models)
    assert deep > 3 * plain
    assert cut == 80 * 5


def test_a_judge_has_a_line_of_its_own():
    judge = model("strict", {"input": 0, "output": 0, "per_request": 1})
    result = forecast(plan_of(model(), model("n"), suite={"judged": True}, roles={"judge": judge}))
    assert [(line.model, line.role, line.total.cost_usd) for line in result.roles] == [
        ("strict", "judge", 80)
    ]
    assert result.total.cost_usd == 80 + sum(line.total.cost_usd for line in result.models)
    assert result.cell_usd("m", "errands") > 1


@pytest.mark.parametrize(
    ("trouble", "why"),
    [
        ("no baseline", "has no reference baseline"),
        ("raises", "KeyError: 'lost'"),
        ("broken baselines", "KeyError('script')"),
        ("exits", "did not finish a case"),
        ("hangs", "did not finish a case"),
    ],
)
def test_a_suite_that_cannot_be_rehearsed_is_unknown_and_points_to_a_pilot(trouble, why):
    limit = {"hang_timeout_s": 0.1} if trouble == "hangs" else {}
    result = forecast(plan_of(model(), model("local", "free"), suite={"trouble": trouble}, **limit))
    assert [line.total.cost_usd for line in result.models] == [None, 0]
    assert (result.total.cost_usd, result.wall_time_s, result.cell_usd("m", "errands")) == (None, None, None)
    assert why in result.warnings[0] and "--pilot" in result.warnings[0]


def test_an_unknown_price_leaves_the_tokens_known():
    result = forecast(plan_of(model(), model("new", None)))
    assert (result.total.cost_usd, result.total.calls) == (None, 160)
    assert result.known_usd == result.models[0].total.cost_usd
    assert "No price is known for new" in result.warnings[0]


def test_a_forecast_works_inside_a_running_event_loop():
    async def in_a_notebook():
        return forecast(plan_of())

    assert asyncio.run(in_a_notebook()).total.calls == 80


def test_a_pilot_counts_toward_the_total_and_is_weighted_by_the_cells_left():
    plan = plan_of()
    result = forecast(plan, own=run_of(plan, PILOT))
    assert (result.spent_usd, result.remaining_usd, result.total.cost_usd) == (22, 54, 76)
    assert (result.cells_left, result.models[0].bases) == (36, ["measured"])


def test_a_finished_run_costs_exactly_what_it_spent():
    plan = plan_of()
    result = forecast(plan, own=run_of(plan, range(40)))
    assert (result.total.low_usd, result.total.high_usd, result.remaining_usd) == (76, 76, 0)


def test_an_earlier_run_is_repriced_and_lends_its_tokens_to_a_new_model():
    dearer = {"input": 2, "output": 0}
    result = forecast(plan_of(model(tariff=dearer), model("new")), earlier=run_of(plan_of(), PILOT))
    same, new = result.models
    assert (result.spent_usd, same.total.cost_usd, same.bases) == (0, 152, ["measured"])
    assert (new.total.cost_usd, new.total.high_usd, new.bases) == (76, 228, ["borrowed"])


@pytest.mark.parametrize(
    ("flaw", "left"),
    [({"status": "excluded"}, 36), ({"status": "aborted"}, 40), ({"output_tokens": None}, 36)],
)
def test_cells_that_were_cut_short_or_lack_usage_are_no_sample(flaw, left):
    plan = plan_of()
    result = forecast(plan, own=run_of(plan, PILOT, **flaw))
    assert (result.models[0].bases, result.cells_left) == (["rehearsed"], left)


def test_cells_played_under_other_settings_are_still_left():
    result = forecast(plan_of(model(params={"temperature": 1})), own=run_of(plan_of(), PILOT))
    assert (result.cells_left, result.total.cost_usd) == (40, 22 + 76)


@pytest.mark.parametrize(
    ("settings", "seconds"),
    [
        ({"concurrency": 2}, 228 / 2),
        ({"concurrency": 1000}, 228 / 40),
        ({"rpm": 10}, 240),
        ({"tpm": 10**6}, 76 * 60),
        ({"account": "team"}, 2 * 228),
    ],
)
def test_the_tightest_limit_sets_the_wall_time(settings, seconds):
    plan = plan_of(model(**settings), model("n", **settings), accounts={"team": {"concurrency": 1}})
    assert forecast(plan, earlier=run_of(plan, PILOT)).wall_time_s == seconds


@pytest.mark.parametrize(
    ("cap", "warning"), [("0.5", "is expected to stop"), ("1", "may stop"), ("100", None)]
)
def test_a_cap_within_reach_is_pointed_out(cap, warning):
    warnings = forecast(plan_of(budget_usd=Decimal(cap))).warnings
    assert warning in warnings[0] if warning else not warnings


def test_a_pilot_of_a_tenth_forecasts_simulated_campaigns_well():
    quality = measure(campaigns=40, pilot=200)
    assert quality.median_error < 0.1
    assert quality.coverage >= 0.8  # forty campaigns are few; the benchmark runs two hundred
    assert quality.median_width < 0.4
