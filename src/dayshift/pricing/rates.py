"""The price of one request, at rates that are already chosen."""

from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from dayshift.providers.base import Usage


class Rates(NamedTuple):
    """USD for one token of each kind, one request and one search."""

    input: Decimal
    cached_input: Decimal
    cache_write: Decimal
    cache_write_1h: Decimal
    output: Decimal
    request: Decimal
    search: Decimal

    def charge(self, usage: Usage, requests: int = 1) -> Decimal:
        """The price of `requests` requests that together had this usage."""
        usd = usage["input_tokens"] * self.input + usage["output_tokens"] * self.output
        if read := usage.get("cached_input_tokens"):
            usd += read * self.cached_input
        if written := usage.get("cache_write_tokens"):
            for_an_hour = usage.get("cache_write_1h_tokens") or 0
            usd += (written - for_an_hour) * self.cache_write + for_an_hour * self.cache_write_1h
        if searches := usage.get("web_searches"):
            usd += searches * self.search
        return usd + requests * self.request


class Ceiling(NamedTuple):
    """The most that a token or a request can cost, however the provider's cache treats it."""

    input: Decimal
    output: Decimal
    request: Decimal

    @classmethod
    def over(cls, all_rates: Iterable[Rates]) -> "Ceiling":
        top = Rates(*map(max, zip(*all_rates, strict=True)))
        return cls(
            max(top.input, top.cached_input, top.cache_write, top.cache_write_1h), top.output, top.request
        )

    def charge(self, input_tokens: int, output_tokens: int, requests: int = 1) -> Decimal:
        return input_tokens * self.input + output_tokens * self.output + requests * self.request
