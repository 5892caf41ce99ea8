"""The `--tariffs` file: a model's name, then its tariff or a list of dated ones."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from dayshift.errors import InputError, Problem
from dayshift.inputs.documents import read_document
from dayshift.pricing.tariff import PriceList, Tariff


def read_tariffs(path: Path) -> dict[str, PriceList]:
    """Raises `InputError` with every mistake in the file."""
    document = read_document(path)
    if not isinstance(document.data, dict) or not document.data or _lacks_a_name(document.data):
        fix = "Give each model a line such as `my-model: {input: 0.12, output: 0.50}`."
        raise InputError(document.problem((), "does not map names of models to tariffs.", fix))
    tariffs: dict[str, PriceList] = {}
    problems: list[Problem] = []
    for name, written in document.data.items():
        try:
            tariffs[str(name)] = PriceList.of(written, path.name)
        except ValidationError as error:
            problems += document.explain(error, Tariff, [str(name)])
    if problems:
        raise InputError(*problems)
    return tariffs


def tariff_for(tariffs: Mapping[str, PriceList], label: str, model: str) -> PriceList | None:
    """A file may give a model's label, or else its name."""
    return tariffs.get(label) or tariffs.get(model)


def _lacks_a_name(data: dict[object, object]) -> bool:
    return "input" in data and "output" in data
