"""Applies a tariff file to runs that have already been played."""

from collections.abc import Collection, Mapping

from dayshift.errors import suggest
from dayshift.pricing.files import tariff_for
from dayshift.pricing.tariff import PriceList
from dayshift.store.plan import FrozenPlan


def tariffs_for(plan: FrozenPlan, prices: Mapping[str, PriceList]) -> dict[str, PriceList]:
    """By label."""
    return {
        label: given
        for label, model in plan.models.items()
        if (given := tariff_for(prices, label, model.model))
    }


def repricing_notes(file: str, priced: Collection[str], called: Collection[str]) -> list[str]:
    """Says that the file was applied, and which of its names are not among those `called`."""
    unused = [
        f"{file} prices '{name}', which was not called. {suggest(name, sorted(called))}".strip()
        for name in priced
        if name not in called
    ]
    return [f"Repriced with {file}.", *unused] if len(unused) < len(priced) else unused
