"""Tariffs from genai-prices, which ships its data and needs no network."""

from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from dayshift.pricing.matching import find_entry
from dayshift.pricing.tariff import PRICE_PLACES, PriceList
from dayshift.providers.parameters import as_sent

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice, Provider

_TOKEN_PRICES = {
    "input": "input_mtok",
    "cached_input": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "cache_write_1h": "cache_write_1h_mtok",
    "output": "output_mtok",
}
_FEES_PER_THOUSAND = {"per_request": "requests_kcount", "per_search": "web_searches_kcount"}
_PRICES_THAT_A_TARIFF_CANNOT_HOLD = {"output_reasoning_mtok", "output_citation_mtok"}

# The request's fields that change its price, and the values with which they do not.
_PRICED_OPTIONS = ("service_tier", "speed", "inference_geo")
_STANDARD = ("auto", "default", "standard", "standard_only", "on_demand", "global")
_NO_SURCHARGE = {("groq", "flex")}


def look_up(model: str, base_url: str | None, params: Mapping[str, Any]) -> PriceList | None:
    """The catalogue's tariffs for a litellm model name, or None if it cannot vouch for any."""
    from genai_prices import __version__

    if not (found := find_entry(model, base_url)):
        return None
    provider, entry = found
    asked = _priced_options(params).items()
    options = {name: value for name, value in asked if (provider.id, value) not in _NO_SURCHARGE}
    if options and not _has_prices_for(options, provider, entry):
        return None
    tariffs = list(_tariffs(entry, options))
    if None in tariffs:
        return None
    variant = "".join(f", {name}: {value}" for name, value in options.items())
    return PriceList.of(tariffs, f"genai-prices {__version__}, {provider.id}/{entry.id}{variant}")


def priced_as(model: str, params: Mapping[str, Any]) -> str:
    """What a price is for, such as `openai/gpt-6 (service_tier: flex)`."""
    return model + "".join(f" ({name}: {value})" for name, value in _priced_options(params).items())


def _priced_options(params: Mapping[str, Any]) -> dict[str, str]:
    """The parameters that ask for another price than the standard one."""
    sent = as_sent(params)
    asked = {name: str(sent[name]).lower() for name in _PRICED_OPTIONS if sent.get(name)}
    return {name: value for name, value in asked.items() if value not in _STANDARD}


def _has_prices_for(options: dict[str, str], provider: "Provider", entry: "ModelInfo") -> bool:
    """Without them the catalogue gives the standard price. Those of a borrowed entry do not carry over."""
    is_own = any(entry is own for own in provider.models)
    return is_own and any(variant.when == options for variant in entry.price_variants or ())


def _tariffs(entry: "ModelInfo", options: dict[str, str]) -> Iterator[dict[str, Any] | None]:
    """One tariff for each date on which a price changed, and for each part of the day with its own."""
    from genai_prices.types import StartDateConstraint, TimeOfDateConstraint

    conditional = entry.prices if isinstance(entry.prices, list) else []
    constraints = [price.constraint for price in conditional]
    constraints += [variant.constraint for variant in entry.price_variants or () if variant.when == options]
    starts = sorted({rule.start_date for rule in constraints if isinstance(rule, StartDateConstraint)})
    windows = [rule for rule in constraints if isinstance(rule, TimeOfDateConstraint)]
    for start in (None, *starts):
        day = start or date(2000, 1, 1)
        midnight = datetime.combine(day, time(), UTC)
        hours = (midnight + timedelta(hours=hour) for hour in range(24))
        outside = next((hour for hour in hours if not any(rule.active(hour) for rule in windows)), midnight)
        yield _tariff(entry.get_prices(outside, options), {"from": start})
        for rule in windows:
            period = {"from": start, "hours": f"{rule.start_time:%H:%M}-{rule.end_time:%H:%M}"}
            yield _tariff(entry.get_prices(datetime.combine(day, rule.start_time), options), period)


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
