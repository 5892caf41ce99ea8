"""Applies today's graders to the outcomes on record. The old grades stay."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from dayshift import __version__
from dayshift.encoding import plain
from dayshift.errors import InputError, Problem
from dayshift.inputs.documents import Document
from dayshift.inputs.files import unwritable
from dayshift.runs.run import open_run
from dayshift.store.folder import RunFolder, source_digest_of
from dayshift.store.journal import Record, record_at
from dayshift.store.plan import FrozenSuite
from dayshift.store.projection import ATTEMPT_KEY, Row, grade_columns
from dayshift.store.tables import Tables
from dayshift.store.writer import open_for_writing
from dayshift.tasks.freezing import thaw_case
from dayshift.tasks.loading import SuiteCode, find_suite, suite_problem
from dayshift.tasks.playing import grade_outcome, grader_version
from dayshift.tasks.suite import Suite

Grader = tuple[type[Suite], SuiteCode]


@dataclass
class Regraded:
    suite: str
    grader_version: str
    cells: int = 0
    """Those that got a new grade."""
    flipped: list[dict[str, Any]] = field(default_factory=list)
    """Each cell whose goal, strict or score changed, with both `before` and `after`."""


def regrade(path: Path, suite_files: Sequence[str], note: Callable[[str], None]) -> list[Regraded]:
    folder = RunFolder(path)
    plan = folder.read_plan()
    given = [find_suite(file) for file in suite_files]
    for _, code in given:
        if not any(frozen.code == code.name for frozen in plan.suites.values()):
            raise InputError(Problem(f"the run has no suite of the class {code.name}.", "", code.path or ""))
    with open_for_writing(folder, note) as writer:
        scored = open_run(path).dataset().cells.filter(pl.col("status") == "scored")
        results, records, codes = [], [], []
        for (name,), cells in scored.group_by("suite", maintain_order=True):
            frozen = plan.suites[str(name)]
            suite_type, code = _todays_grader(frozen, given, path, note)
            suite = _with_options(suite_type, frozen, code)
            graded = list(_grade_again(folder, frozen.name, suite, code, cells))
            version = _version_for(suite, code, graded, writer.tables(), note)
            results.append(result := Regraded(frozen.name, version))
            for row, grade in graded:
                if row["grader_version"] != version:
                    key = {column: row[column] for column in ATTEMPT_KEY}
                    source = {"grader_version": version, "source_digest": source_digest_of(code)}
                    records.append({"type": "grade", **key, "grade": grade, **source})
                    _note_flip(result, key, row, grade)
            codes += [code] if result.cells else []
        # Only now, so that a grader which fails on one cell changes nothing.
        for code in codes:
            folder.write_code(code)
        for record in records:
            writer.append(record)
    if writer.disk_error:
        raise unwritable(path, writer.disk_error, "Make room.")
    return results


def _todays_grader(
    frozen: FrozenSuite, given: list[Grader], run: Path, note: Callable[[str], None]
) -> Grader:
    for grader in given:
        if grader[1].name == frozen.code:
            return grader
    if frozen.path is None:
        if ".py" in frozen.code:
            raise InputError(Problem(f"unknown suite '{frozen.code}'.", "", str(run)))
        return find_suite(frozen.code)
    file = Path(frozen.path)
    # A run that someone sent must not be able to bring its own code along.
    if not file.is_file() or file.suffix != ".py" or file.resolve().is_relative_to(run.resolve()):
        message = f"the suite '{frozen.name}' was in {file}, which is gone or lies inside the run."
        raise InputError(Problem(message, "Name today's file with --suite FILE.", str(run)))
    note(f"Grading {frozen.name} with {file}.")
    return find_suite(f"{file}:{frozen.code}")


def _with_options(suite_type: type[Suite], frozen: FrozenSuite, code: SuiteCode) -> Suite:
    try:
        return suite_type(suite_type.Options.model_validate(frozen.options))
    except ValidationError as error:
        message = f"the options that '{frozen.name}' was run with no longer fit it."
        lead = Problem(message, "Keep its old options, and give new ones a default.", code.path or "")
        raise InputError(lead, *Document(frozen.options).explain(error, suite_type.Options)) from None


def _grade_again(
    folder: RunFolder, name: str, suite: Suite, code: SuiteCode, cells: pl.DataFrame
) -> Iterator[tuple[Row, Record]]:
    cases = {case.id: case for case in folder.read_cases(name)}
    with folder.journal.open("rb") as journal:
        for row in cells.iter_rows(named=True):
            end = record_at(journal, row["journal_offset"])
            try:
                case = thaw_case(suite, cases[row["case"]].body)
                yield row, plain(grade_outcome(suite, case, end["outcome"], end["played_out"]))
            except Exception as error:
                what = f"cannot grade the case '{row['case']}', so nothing was regraded"
                raise InputError(suite_problem(error, what, code.path or name)) from None


def _version_for(
    suite: Suite,
    code: SuiteCode,
    graded: list[tuple[Row, Record]],
    tables: Tables,
    note: Callable[[str], None],
) -> str:
    """One version never stands for two different grades of a cell."""
    declared = grader_version(suite)
    new = {
        tuple(row[column] for column in ATTEMPT_KEY): grade_columns(
            {"grade": grade, "grader_version": declared}
        )
        for row, grade in graded
    }
    for table in (tables.cells, tables.grades):
        for old in table.filter(pl.col("grader_version") == declared).iter_rows(named=True):
            columns = new.get(tuple(old[column] for column in ATTEMPT_KEY), {})
            if any(old[column] != value for column, value in columns.items()):
                version = f"{declared}+{(source_digest_of(code) or __version__)[:8]}"
                note(f"The grader changed and `grader_version` did not, so the new grades are '{version}'.")
                return version
    return declared


def _note_flip(result: Regraded, key: Row, row: Row, grade: Record) -> None:
    result.cells += 1
    before, after = ({name: each[name] for name in ("goal", "strict", "score")} for each in (row, grade))
    if before != after:
        result.flipped.append(
            key | {"before": before | {"grader_version": row["grader_version"]}, "after": after}
        )
