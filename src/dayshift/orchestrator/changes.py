"""Sets a changed spec against the run folder, and freezes the plan into it."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import polars as pl

from dayshift.campaigns.plan import Cell, Plan
from dayshift.errors import InputError, Problem
from dayshift.orchestrator.backlog import Backlog
from dayshift.phrases import counted, some_of
from dayshift.pricing.catalogue import priced_as
from dayshift.pricing.display import dollars
from dayshift.pricing.tariff import PriceList
from dayshift.runs.standing import CELL_KEY, case_list
from dayshift.store.folder import RunFolder
from dayshift.store.plan import FrozenModel, FrozenPlan
from dayshift.store.projection import SUPERSEDED
from dayshift.store.tables import Tables
from dayshift.tasks.effects import CONTESTANT

RERUN_FIX = "Undo the change, or use another --out, or run just those again: dayshift run --rerun-changed."


def refuse_conflicts(plan: Plan, before: FrozenPlan, backlog: Backlog, tables: Tables, rerun: bool) -> None:
    """Paid results are neither reused under another spec nor replaced unasked."""
    problems = []
    answered = tables.calls.filter(pl.col("stop").is_not_null())
    for name in answered["callee"].unique().sort():
        if name not in plan.models:
            continue
        old, new = (priced_as(m.model, m.params) for m in (before.models[name], plan.models[name].frozen()))
        if old != new:
            message = f"the name '{name}' changed its model from {old} to {new}."
            fix = "Calls are priced by name, so give the new model a `name` of its own."
            problems.append(Problem(message, fix, str(plan.out)))
    if backlog.stale and not rerun and not problems:
        paid = set(answered.select(CELL_KEY).unique().iter_rows())
        paid_to_roles = set(
            answered.filter(pl.col("role") != CONTESTANT).select(CELL_KEY).unique().iter_rows()
        )
        at_stake = [
            cell
            for cell, past in backlog.stale.items()
            if past.reason != SUPERSEDED
            and (past.status == "scored" or cell in (paid_to_roles if backlog.is_recast(cell) else paid))
        ]
        causes = _causes(plan, before, backlog, at_stake)
        for cause, cells in causes.items():
            cases = list(dict.fromkeys(cell.case for cell in cells))
            named = f" ({some_of(cases)})" if cause.startswith("cases") else ""
            message = f"{cause}{named}, which voids {counted(len(cells), 'cell')}."
            problems.append(Problem(message, RERUN_FIX, str(plan.out)))
    if problems:
        raise InputError(*problems)


def _causes(plan: Plan, before: FrozenPlan, backlog: Backlog, at_stake: list[Cell]) -> dict[str, list[Cell]]:
    folder = RunFolder(plan.out)
    frozen_cases = {name: set(case_list(folder, name)["case_digest"]) for name in before.suites}
    causes = defaultdict(list)
    for cell in at_stake:
        case, model, suite = backlog.binding(cell)
        old_case, old_model, old_suite = backlog.stale[cell].binding
        # A change that is already in the frozen plan was agreed to when it was frozen.
        if model != old_model and model != before.models[cell.model].digest:
            changed = _model_change(before.models[cell.model], plan.models[cell.model].frozen())
            causes[f"the model '{cell.model}' changed {changed}"].append(cell)
        elif suite != old_suite and suite != before.suites[cell.suite].digest:
            causes[f"the suite '{cell.suite}' changed {_suite_change(plan, before, cell.suite)}"].append(cell)
        elif case != old_case and case not in frozen_cases[cell.suite]:
            causes[f"cases of '{cell.suite}' changed"].append(cell)
    return causes


def _model_change(old: FrozenModel, new: FrozenModel) -> str:
    changes = [
        f"{key} from {old.params.get(key, 'unset')} to {new.params.get(key, 'unset')}"
        for key in old.params | new.params
        if old.params.get(key) != new.params.get(key)
    ]
    if old.system != new.system:
        changes.append("its system prompt")
    return ", ".join(changes) or ("with the campaign's seed" if new.baseline else "its agent")


def _suite_change(plan: Plan, before: FrozenPlan, name: str) -> str:
    old, new = before.suites[name], plan.suites[name].frozen()
    if old.version != new.version:
        return f"its version from {old.version} to {new.version}"
    options = [key for key in old.options | new.options if old.options.get(key) != new.options.get(key)]
    return f"its options ({', '.join(options)})" if options else "the model of one of its roles"


def freeze(plan: Plan, before: FrozenPlan | None, tables: Tables, note: Callable[[str], None]) -> None:
    folder, frozen = RunFolder(plan.out), plan.frozen()
    tariffs = folder.read_tariffs() if before else {}
    if before:
        for text in _harmless_changes(plan, frozen, before, tariffs):
            note(text)
        _keep_dropped(frozen, before, tables)
    for name, model in plan.models.items():
        if model.tariff is None:
            tariffs.pop(name, None)
        elif not _same_prices(tariffs.get(name), model.tariff):
            tariffs[name] = model.tariff
    for name, suite in plan.suites.items():
        folder.write_cases(name, suite.cases, generated=suite.suite.held_out)
        folder.write_code(suite.code)
    folder.write_tariffs(tariffs)
    folder.write_plan(frozen)


def _same_prices(old: PriceList | None, new: PriceList) -> bool:
    return old is not None and [t.model_dump() for t in old.tariffs] == [t.model_dump() for t in new.tariffs]


def _harmless_changes(
    plan: Plan, frozen: FrozenPlan, before: FrozenPlan, tariffs: dict[str, PriceList]
) -> Iterable[str]:
    for name, suite in frozen.suites.items():
        old_suite = before.suites.get(name)
        if (
            old_suite
            and old_suite.version == suite.version
            and old_suite.source_digest != suite.source_digest
        ):
            yield (
                f"Warning: the source of the suite '{name}' changed and its version did not. Finished cells "
                "keep their results. Raise `version` to play them again, or use `dayshift regrade`."
            )
    for name, model in plan.models.items():
        if (old := before.models.get(name)) and old.base_url != model.spec.base_url:
            yield f"{name} moved from {old.base_url} to {model.spec.base_url}, and counts as the same."
        if model.tariff and name in tariffs and not _same_prices(tariffs[name], model.tariff):
            yield f"The tariff of {name} changed. All its calls, earlier ones too, are priced by the new one."
    if before.budget_usd is not None and frozen.budget_usd is None:
        yield f"This run had a cap of {dollars(before.budget_usd)}, and now has none."


def _keep_dropped(frozen: FrozenPlan, before: FrozenPlan, tables: Tables) -> None:
    """What was paid for stays in the report, even when the spec has moved on."""
    scored = set(tables.cells.filter(pl.col("status") == "scored").select("model", "suite").unique().rows())
    assigned = {(assignment.model, assignment.suite) for assignment in frozen.assignments}
    for assignment in before.assignments:
        if (pair := (assignment.model, assignment.suite)) in scored and pair not in assigned:
            frozen.assignments.append(assignment.model_copy(update={"in_spec": False}))
    frozen.models |= {name: model for name, model in before.models.items() if name not in frozen.models}
    frozen.suites |= {name: suite for name, suite in before.suites.items() if name not in frozen.suites}
