"""From a spec to a plan. Every mistake is found here, at once, before anything is spent."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from dayshift.campaigns.models import DEFAULT_OUTPUT_LIMIT, ModelResolver
from dayshift.campaigns.plan import Plan, PlannedSuite
from dayshift.campaigns.reading import Reading, salvage
from dayshift.campaigns.spec import MAX_CELLS, ModelSpec, Spec, SuiteSpec
from dayshift.campaigns.suites import SuiteResolver
from dayshift.errors import InputError, Problem, suggest
from dayshift.inputs.documents import Document, Place, read_document
from dayshift.phrases import some_of
from dayshift.pricing.catalogue import priced_as
from dayshift.pricing.files import read_tariffs
from dayshift.sandboxes.process import sandbox_problem
from dayshift.store.folder import RunFolder
from dayshift.tasks.baselines import PREFIX, baselines_of
from dayshift.tasks.effects import CONTESTANT

SpecSource = str | Path | Mapping[str, Any]
M = TypeVar("M", bound=BaseModel)


@dataclass(frozen=True)
class _Overrides:
    out: Path | None
    budget_usd: Decimal | float | str | None
    tariffs: Path | None = None
    need_keys: bool = True
    frozen_cases: bool = False


def load_plan(
    source: SpecSource,
    *,
    out: Path | None = None,
    budget_usd: Decimal | float | str | None = None,
    tariffs: Path | None = None,
    need_keys: bool = True,
) -> Plan:
    """Plan the campaign in a spec file or a mapping. Raises `InputError`. Writes nothing."""
    if isinstance(source, Mapping):
        reading = Reading(Document(dict(source)), Path())
    else:
        reading = Reading(read_document(Path(source)), Path(source).parent)
    return _plan(reading, _Overrides(out, budget_usd, tariffs, need_keys))


def plan_of_run(out: Path, budget_usd: str | None = None) -> Plan:
    """The plan that a run folder was last run with, on its frozen cases and today's suite code."""
    frozen = RunFolder(out).read_plan()
    reading = Reading(Document(frozen.spec | {"name": frozen.name}), Path(frozen.spec_folder or "."))
    return _plan(reading, _Overrides(out, budget_usd, frozen_cases=True))


def _plan(reading: Reading, overrides: _Overrides) -> Plan:
    data, spec = _spec(reading, overrides)
    name = spec.name or Path(reading.document.file).stem or "campaign"
    folder = RunFolder(overrides.out or Path("runs") / (re.sub(r"[^\w.+-]+", "-", name).strip(".-") or "run"))

    models = _model_resolver(reading, spec, overrides, folder)
    contestants = [
        name
        for place, entry in _entries(data, "models", ModelSpec)
        for name in models.add_contestants(entry, place)
    ]
    roles = {
        str(place[-1]): models.add_role(str(place[-1]), entry, place)
        for place, entry in _entries(data, "roles", ModelSpec)
    }
    if CONTESTANT in roles:
        reading.refuse(("roles", CONTESTANT), f"the role '{CONTESTANT}' is the contestant's.", "Rename it.")
    resolver = SuiteResolver(
        reading,
        spec.seed,
        None if overrides.frozen_cases else _private_seed(reading, spec),
        {role: models.models[name] for role, name in roles.items()},
        folder if overrides.frozen_cases else None,
    )
    suites = _suites(resolver, data)
    _check_baselines(models, suites, contestants, roles)
    _check_size(reading, spec, suites, contestants)
    if reading.problems:
        in_order = sorted(dict.fromkeys(reading.problems), key=lambda p: (p.file, p.line or 0))
        raise InputError(*in_order)
    _note_missing_sandbox(reading, suites)
    if names := some_of(models.given_a_limit):
        reading.notes.append(f"{names}: an output limit is needed, so max_tokens is {DEFAULT_OUTPUT_LIMIT}.")
    return Plan(
        name=name,
        spec=spec,
        out=folder.path,
        spec_folder=reading.folder.absolute(),
        models=models.models,
        contestants=contestants,
        roles=roles,
        suites=suites,
        environment=models.environment,
        notes=reading.notes,
    )


def _spec(reading: Reading, overrides: _Overrides) -> tuple[dict[str, Any], Spec]:
    """The spec; or, if it has mistakes, as much of it as is sound."""
    if not isinstance(data := reading.document.data, dict):
        fix = "A spec is a mapping with `models` and `suites`; `dayshift init` writes one."
        raise InputError(Problem("this is not a campaign spec.", fix, reading.document.file))
    data = {key: value for key, value in data.items() if key != "$schema" and value is not None}
    if overrides.budget_usd is not None:
        data["budget_usd"] = overrides.budget_usd
    try:
        return data, Spec.model_validate(data)
    except ValidationError as error:
        reading.problems += reading.document.explain(error, Spec)
    spec = salvage(Spec, data | {"models": ["-"], "suites": ["-"]})
    assert spec is not None  # every other key has a default
    return data, spec


def _entries(data: dict[str, Any], key: str, model: type[M]) -> Iterator[tuple[Place, M]]:
    section = data.get(key)
    items: Any = ()
    if isinstance(section, dict if key == "roles" else list) and len(section or ()) <= 1000:
        items = section.items() if isinstance(section, dict) else enumerate(section or ())
    for index, item in items:
        if (entry := salvage(model, item)) is not None:
            yield (key, index), entry


def _model_resolver(reading: Reading, spec: Spec, overrides: _Overrides, folder: RunFolder) -> ModelResolver:
    given, frozen = {}, {}
    if overrides.tariffs:
        try:
            given = read_tariffs(overrides.tariffs)
        except InputError as error:
            reading.problems += error.problems
    if folder.has_plan():
        known = folder.read_plan().models
        frozen = {
            (name, priced_as(known[name].model, known[name].params)): tariff
            for name, tariff in folder.read_tariffs().items()
            if name in known
        }
    if overrides.frozen_cases:  # the last run may have had --tariffs
        given = folder.read_tariffs()
    return ModelResolver(reading, spec, overrides.need_keys, given, frozen)


def _private_seed(reading: Reading, spec: Spec) -> str | None:
    if spec.private_seed_env is None:
        return None
    if (seed := reading.variable(spec.private_seed_env)) is None:
        fix = "Export it, or put it in a .env file beside the spec. Any long secret text will do."
        reading.refuse(["private_seed_env"], f"the variable {spec.private_seed_env} is not set.", fix)
    return seed


def _suites(resolver: SuiteResolver, data: dict[str, Any]) -> dict[str, PlannedSuite]:
    suites: dict[str, PlannedSuite] = {}
    for place, entry in _entries(data, "suites", SuiteSpec):
        if suite := resolver.resolve(entry, place):
            if suite.name in suites:
                fix = "Give each a `name` of its own."
                resolver.reading.refuse(place, f"two suites are named '{suite.name}'.", fix)
            suites[suite.name] = suite
    return suites


def _check_baselines(
    models: ModelResolver, suites: dict[str, PlannedSuite], contestants: list[str], roles: dict[str, str]
) -> None:
    for suite in suites.values():
        players = [*contestants, *(roles[role] for role in suite.suite.roles() if role in roles)]
        for model in (models.models[name] for name in players):
            if model.baseline is not None and model.baseline not in (scripts := baselines_of(suite.suite)):
                message = f"the suite '{suite.name}' has no {model.spec.model}."
                fix = suggest(model.spec.model, [PREFIX + script for script in scripts])
                models.reading.refuse(models.places[model.name], message, fix)


def _check_size(
    reading: Reading, spec: Spec, suites: dict[str, PlannedSuite], contestants: list[str]
) -> None:
    cells = len(contestants) * spec.observations * sum(len(suite.cases) for suite in suites.values())
    if cells > MAX_CELLS:
        message = f"the campaign has {cells:,} cells, and the limit is {MAX_CELLS:,}."
        reading.refuse(["observations"], message, "Use fewer observations, or a `limit` on cases.")


def _note_missing_sandbox(reading: Reading, suites: dict[str, PlannedSuite]) -> None:
    needy = sum(case.needs_sandbox for suite in suites.values() for case in suite.cases)
    if needy and (problem := sandbox_problem()):
        reading.notes.append(f"{needy} cases run code, and will be excluded at no cost. {problem}")
