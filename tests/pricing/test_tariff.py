from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayshift.errors import InputError
from dayshift.pricing.files import read_tariffs
from dayshift.pricing.tariff import PriceList

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
MILLION_IN = {"input_tokens": 10**6, "output_tokens": 0}
FULL = {
    "input": 3,
    "cached_input": 0.3,
    "cache_write": 3.75,
    "cache_write_1h": 6,
    "output": 15,
    "per_request": 0.001,
    "per_search": 0.01,
    "tiers": [{"above": 1000, "input": 7, "output": 22.5}],
}
DATED = [
    {"input": 2, "output": 0, "from": "2026-07-01"},
    {"input": 1, "output": 0, "from": "2026-01-01"},
    {"input": 0.5, "output": 0, "from": "2026-01-01", "hours": "22:00-06:00"},
]


def test_each_kind_of_token_and_fee_has_its_own_price():
    usage = {
        "input_tokens": 1,
        "cached_input_tokens": 10,
        "cache_write_tokens": 300,
        "cache_write_1h_tokens": 100,
    }
    usage |= {"output_tokens": 1000, "reasoning_tokens": 900, "web_searches": 2}
    tokens = Decimal(3 + 3 + 750 + 600 + 15_000) / 10**6
    assert PriceList.of(FULL, "spec").cost(usage, NOW) == tokens + Decimal("0.021")


def test_past_a_threshold_every_token_is_repriced():
    prices = PriceList.of(FULL | {"per_request": 0}, "spec")
    usage = {"input_tokens": 0, "cached_input_tokens": 1000, "output_tokens": 0}
    assert prices.cost(usage, NOW) == Decimal("0.0003")
    assert prices.cost(usage | {"input_tokens": 1}, NOW) == Decimal("0.007007")


@pytest.mark.parametrize(
    ("moment", "usd"),
    [
        ("2025-01-01T12:00Z", "1"),
        ("2026-06-30T21:59Z", "1"),
        ("2026-06-30T22:00Z", "0.5"),
        ("2026-06-30T06:00Z", "1"),
        ("2026-07-01T00:00Z", "2"),
        ("2026-07-01T01:00+02:00", "0.5"),
    ],
)
def test_the_tariff_is_chosen_by_day_and_hour_in_utc(moment, usd):
    assert PriceList.of(DATED, "spec").cost(MILLION_IN, datetime.fromisoformat(moment)) == Decimal(usd)


def test_incomplete_usage_has_no_price():
    assert PriceList.of(FULL, "spec").cost({"input_tokens": 5}, NOW) is None


def test_only_a_tariff_with_no_price_at_all_is_free():
    assert PriceList.of("free", "spec").free
    assert not PriceList.of({"input": 0, "output": 0, "per_request": 0.01}, "spec").free


@pytest.mark.parametrize("written", [FULL, DATED, "free"])
def test_a_price_list_survives_being_frozen(written):
    prices = PriceList.of(written, "spec")
    prices.worst_case(1, 1, NOW)
    assert PriceList.model_validate_json(prices.model_dump_json()) == prices


@given(st.lists(st.integers(0, 600), min_size=5, max_size=5), st.integers(0, 600))
def test_no_usage_within_the_bounds_costs_more_than_the_worst_case(counts, slack):
    plain, read, written, for_an_hour, output = counts
    usage = {"input_tokens": plain, "cached_input_tokens": read, "output_tokens": output}
    usage |= {"cache_write_tokens": written + for_an_hour, "cache_write_1h_tokens": for_an_hour}
    prices = PriceList.of(FULL, "spec")
    assert prices.cost(usage, NOW) <= prices.worst_case(sum(counts[:4]) + slack, output, NOW)


def test_the_worst_case_allows_for_a_rise_while_in_flight_and_for_no_later_one():
    prices = PriceList.of(DATED, "spec")
    assert prices.worst_case(10**6, 0, datetime(2026, 6, 30, 23, 59, tzinfo=UTC)) == 2
    assert prices.worst_case(10**6, 0, NOW) == 1


def test_a_tariffs_file_gives_exact_prices_and_names_its_source(tmp_path):
    path = tmp_path / "prices.yaml"
    path.write_text("local: free\nsmall:\n  - {input: 0.1, output: $0.30, from: 2026-01-01}\n")
    tariffs = read_tariffs(path)
    assert tariffs["local"].free
    assert tariffs["small"].source == "prices.yaml"
    assert tariffs["small"].cost(MILLION_IN | {"output_tokens": 10**6}, NOW) == Decimal("0.4")


@pytest.mark.parametrize(
    ("written", "complaint"),
    [
        ("{input: 1, output: 2, cached_imput: 1}", "Did you mean 'cached_input'?"),
        ("{input: -1, output: 2}", "'m.input' cannot be -1"),
        ("{input: true, output: 2}", "not a number"),
        ("{input: .nan, output: 2}", "'m.input' cannot be"),
        ("{input: 1}", "'m.output' is missing"),
        ("{input: 1, output: 2, from: 2026}", "not a date"),
        ("{input: 1, output: 2, hours: nights}", "not a part of the day"),
        ("{input: 1, output: 2, hours: 01:00-02:00}", "needs one for the rest of the day"),
        ("[{input: 1, output: 2}, {input: 3, output: 4}]", "a `from` date of its own"),
        ("{input: 1, output: 2, tiers: [&t {above: 1, input: 1, output: 1}, *t]}", "the same `above`"),
        ("[]", "holds no tariff"),
        ("0.5", "not a tariff"),
    ],
)
def test_a_mistake_in_a_tariffs_file_is_placed_and_explained(tmp_path, written, complaint):
    path = tmp_path / "prices.yaml"
    path.write_text(f"local: free\nm: {written}\n")
    with pytest.raises(InputError) as raised:
        read_tariffs(path)
    assert str(raised.value).startswith(f"{path}:2: ")
    assert complaint in str(raised.value)


@pytest.mark.parametrize("text", ["", "- free", "{input: 1, output: 2}"])
def test_a_tariffs_file_must_name_its_models(tmp_path, text):
    (tmp_path / "prices.yaml").write_text(text)
    with pytest.raises(InputError, match="names of models"):
        read_tariffs(tmp_path / "prices.yaml")
