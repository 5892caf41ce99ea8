"""Reads a run's tables: its Parquet parts, and whatever the journal holds beyond them."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from dayshift.store.damage import Damage
from dayshift.store.folder import RunFolder
from dayshift.store.index import Index, arrow_table, read_index
from dayshift.store.journal import read_journal
from dayshift.store.lock import live_holder
from dayshift.store.projection import Projection, Row, call_row, lost_request
from dayshift.store.schema import TABLES


@dataclass(frozen=True)
class Tables:
    cells: pl.DataFrame
    calls: pl.DataFrame
    grades: pl.DataFrame
    unfinished: Projection
    """The attempts that are open at the journal's end."""


def read_tables(folder: RunFolder) -> Tables:
    """Writes nothing, and works while the campaign runs."""
    index = read_index(folder)
    if not all((folder.path / name).is_file() for part in index.parts for name in part.files):
        index = Index()
    projection = Projection.from_state(index.state)
    if folder.journal.exists():
        for offset, record, after in read_journal(folder.journal, index.end):
            try:
                projection.apply(offset, record)
            except (KeyError, TypeError, AttributeError):
                raise Damage(folder.journal, "this record does not fit the others.", after.lines) from None
    elif not index.parts and (folder.path / "cells").exists():
        raise Damage(folder.journal, "the journal is missing, and the tables are not whole.")
    if live_holder(folder) is None:
        in_flight = (attempt for attempt in projection.open.values() if attempt.request)
        projection.rows["calls"] += [call_row(attempt, lost_request()) for attempt in in_flight]
    return tables_of(folder, index, projection)


def tables_of(folder: RunFolder, index: Index, projection: Projection) -> Tables:
    rows = projection.rows | {"cells": projection.rows["cells"] + projection.aborted_rows()}
    frames = {table: _frame(folder, table, index.files(table), rows[table]) for table in TABLES}
    return Tables(**frames, unfinished=projection)


def frame_of(table: str, rows: list[Row]) -> pl.DataFrame:
    return pl.DataFrame(arrow_table(table, rows))


@cache
def schema_of(table: str) -> pl.Schema:
    return frame_of(table, []).schema


def _frame(folder: RunFolder, table: str, files: list[str], rows: list[Row]) -> pl.DataFrame:
    if not files:
        return frame_of(table, rows)
    paths = [folder.path / name for name in files]
    try:
        # Parts from before a column was added lack it.
        parts = pl.scan_parquet(
            paths, schema=schema_of(table), missing_columns="insert", extra_columns="ignore", glob=False
        ).collect()
    except (pl.exceptions.PolarsError, OSError):
        message = (
            "a Parquet part cannot be read. Delete this folder, and it is derived from the journal again."
        )
        raise Damage(folder.path / table, message) from None
    return pl.concat([parts, frame_of(table, rows)]) if rows else parts
