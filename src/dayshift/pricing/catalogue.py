"""Tariffs from genai-prices, which ships its data and needs no network."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from dayshift.pricing.tariff import PRICE_PLACES, PriceList

if TYPE_CHECKING:
    from genai_prices.types import MatchLogic, ModelInfo, ModelPrice, Provider

# Where litellm's name for a provider is not the catalogue's.
_PROVIDER_IDS = {
    "azure_ai": "azure",
    "bedrock": "aws",
    "cohere_chat": "cohere",
    "fireworks_ai": "fireworks",
    "gemini": "google",
    "github_copilot": "github-copilot",
    "moonshot": "moonshotai",
    "together_ai": "together",
    "vertex_ai": "google",
    "xai": "x-ai",
}
_TOKEN_PRICES = {
    "input": "input_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "cache_write_1h": "cache_write_1h_mtok",
    "output": "output_mtok",
}
_FEES_PER_THOUSAND = {"per_request": "requests_kcount", "per_search": "web_searches_kcount"}
_PRICES_THAT_A_TARIFF_CANNOT_HOLD = {"output_reasoning_mtok", "output_citation_mtok"}

_ROUTE = re.compile(r"^(converse|invoke|responses)/")
# What may follow a known name and still be that model: a date, a revision, `latest`.
# Some known names stop in the middle of such a number, as claude-sonnet-4-2025 does.
_REST_OF_NUMBER = r"((?<=20\d\d)\d{4}|(?<=-0)\d\d)?"
_SNAPSHOT = re.compile(_REST_OF_NUMBER + r"([-@:](latest|preview|exp|\d{2,8}|v1(:\d)?|\d\d-\d\d))*")


def look_up(model: str, base_url: str | None, service_tier: str | None = None) -> PriceList | None:
    """The catalogue's tariffs for a litellm model name, or None if it cannot vouch for any."""
    from genai_prices import __version__
    from genai_prices.data import providers

    prefix, _, name = model.lower().partition("/")
    if not name:
        prefix, name = "", prefix
    name = _ROUTE.sub("", name)
    provider = next((known for known in providers if _serves(known, prefix, name, base_url)), None)
    entry = provider and provider.find_model(name, all_providers=providers)
    if not provider or not entry or not _is_same_model(name, entry):
        return None
    tariffs = list(_tariffs(entry, service_tier))
    if None in tariffs:
        return None
    return PriceList.of(tariffs, f"genai-prices {__version__}, {provider.id}/{entry.id}")


def _serves(provider: "Provider", prefix: str, name: str, base_url: str | None) -> bool:
    if base_url:
        return re.match(provider.api_pattern, base_url) is not None
    if prefix:
        return provider.id == _PROVIDER_IDS.get(prefix, prefix)
    return provider.model_match is not None and provider.model_match.is_match(name)


def _is_same_model(name: str, entry: "ModelInfo") -> bool:
    """The catalogue matches on prefixes, which would give `gemini-3.6-flash-ultra` the price of Flash."""
    spellings = {name, re.sub(r"(20\d\d)(\d\d)(\d\d)", r"\1-\2-\3", name)}
    patterns = [f"^{re.escape(entry.id.lower())}", *_patterns(entry.match)]
    return any(
        (found := re.search(pattern, spelling)) and _SNAPSHOT.fullmatch(spelling, found.end())
        for pattern in patterns
        for spelling in spellings
    )


def _patterns(clause: "MatchLogic") -> Iterator[str]:
    ((kind, value),) = vars(clause).items()
    if isinstance(value, list):
        for inner in value:
            yield from _patterns(inner)
    else:
        # A trailing separator is left for `_SNAPSHOT` to match.
        yield value if kind == "regex" else re.escape(value.lower().rstrip("-@:"))


def _tariffs(entry: "ModelInfo", service_tier: str | None) -> Iterator[dict[str, Any] | None]:
    """One tariff for each date on which a price changed, and for each part of the day with its own."""
    from genai_prices.types import StartDateConstraint, TimeOfDateConstraint

    conditional = entry.prices if isinstance(entry.prices, list) else []
    constraints = [price.constraint for price in conditional]
    context = {"service_tier": service_tier} if service_tier else None
    if context:
        constraints += [variant.constraint for variant in entry.price_variants or ()]
    starts = sorted({rule.start_date for rule in constraints if isinstance(rule, StartDateConstraint)})
    windows = [rule for rule in constraints if isinstance(rule, TimeOfDateConstraint)]
    for start in (None, *starts):
        day = start or date(2000, 1, 1)
        midnight = datetime.combine(day, time(), UTC)
        hours = (midnight + timedelta(hours=hour) for hour in range(24))
        outside = next((hour for hour in hours if not any(rule.active(hour) for rule in windows)), midnight)
        yield _tariff(entry.get_prices(outside, context), {"from": start})
        for rule in windows:
            period = {"from": start, "hours": f"{rule.start_time:%H:%M}-{rule.end_time:%H:%M}"}
            yield _tariff(entry.get_prices(datetime.combine(day, rule.start_time), context), period)


def _tariff(price: "ModelPrice", period: dict[str, Any]) -> dict[str, Any] | None:
    listed = {key: value for key, value in vars(price).items() if value is not None}
    tokens = {ours: listed[theirs] for ours, theirs in _TOKEN_PRICES.items() if theirs in listed}
    base = _prices_above(tokens, -1)
    # An empty price means that the catalogue does not know it, not that the model is free.
    if not (base.get("input") and base.get("output")) or listed.keys() & _PRICES_THAT_A_TARIFF_CANNOT_HOLD:
        return None
    thresholds = {tier.start for value in tokens.values() for tier in getattr(value, "tiers", ())}
    tiers = [{"above": above, **_prices_above(tokens, above)} for above in thresholds]
    fees = {ours: listed[theirs] / 1000 for ours, theirs in _FEES_PER_THOUSAND.items() if theirs in listed}
    return {**base, **fees, "tiers": tiers, **period}


def _prices_above(tokens: dict[str, Any], threshold: int) -> dict[str, Decimal]:
    prices = {}
    for kind, listed in tokens.items():
        reached = [tier.price for tier in getattr(listed, "tiers", ()) if tier.start <= threshold]
        price = reached[-1] if reached else getattr(listed, "base", listed)
        # A few entries carry the noise of a float, such as 0.08333333333333334.
        prices[kind] = round(price, PRICE_PLACES).normalize()
    return prices
