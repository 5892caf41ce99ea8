from datetime import UTC, datetime

import genai_prices
import pytest
from genai_prices.data import providers

from dayshift.pricing.catalogue import look_up

NOW = datetime(2026, 12, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("model", "base_url", "entry"),
    [
        ("gpt-4o-mini", None, "openai/gpt-4o-mini"),
        ("anthropic/claude-opus-4-5-20251101", None, "anthropic/claude-opus-4-5"),
        ("vertex_ai/claude-opus-4-5@20251101", None, "google/claude-opus-4-5"),
        ("openai/deepseek-chat", "https://api.deepseek.com/v1", "deepseek/deepseek-chat"),
    ],
)
def test_a_litellm_name_finds_its_entry(model, base_url, entry):
    assert look_up(model, base_url).source == f"genai-prices {genai_prices.__version__}, {entry}"


@pytest.mark.parametrize(
    ("model", "base_url"),
    [
        ("openai/gpt-4o-mini", "http://127.0.0.1:8080/v1"),
        ("ollama/gpt-4o-mini", None),
        ("openai/text-embedding-3-small", None),
        ("gemini/gemini-3.6-flash-ultra", None),
        ("anthropic/claude-opus-4-5-5", None),
        ("anthropic/claude-2030", None),
        ("no-such-model", None),
    ],
)
def test_a_price_that_the_catalogue_cannot_vouch_for_is_unknown(model, base_url):
    assert look_up(model, base_url) is None


def test_an_empty_price_is_unknown_and_not_free():
    (openrouter,) = (provider for provider in providers if provider.id == "openrouter")
    empty = next(model for model in openrouter.models if model.prices == genai_prices.types.ModelPrice())
    assert look_up(f"openrouter/{empty.id}", None) is None


@pytest.mark.parametrize(
    ("provider", "model", "tier"),
    [
        ("deepseek", "deepseek-chat", None),
        ("deepseek", "deepseek-v4-flash", None),
        ("anthropic", "claude-sonnet-4-6", None),
        ("openai", "gpt-5.6-sol", "flex"),
        ("openai", "gpt-5.6-sol", "priority"),
    ],
)
def test_dates_hours_and_tiers_are_carried_over(provider, model, tier):
    prices = look_up(f"{provider}/{model}", None, tier)
    moments = [NOW.replace(month=month, hour=hour) for month in (1, 8, 9, 12) for hour in (0, 2, 7, 12, 17)]
    for moment in moments:
        for tokens in (1000, 500_000):
            theirs = genai_prices.calc_price(
                genai_prices.Usage(input_tokens=tokens, output_tokens=77),
                model,
                provider_id=provider,
                genai_request_timestamp=moment,
                price_context=tier and {"service_tier": tier},
            )
            assert prices.cost({"input_tokens": tokens, "output_tokens": 77}, moment) == theirs.total_price
