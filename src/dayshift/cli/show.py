"""`dayshift show`: one transcript."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dayshift.cli.options import RunArgument
from dayshift.cli.output import JsonFlag, note, print_json
from dayshift.errors import InputError, Problem, suggest

if TYPE_CHECKING:
    import polars as pl

MAX_LISTED = 5


def command(
    run: RunArgument,
    cell: Annotated[
        str | None, typer.Argument(metavar="[CELL]", help="A case's id, or MODEL/SUITE/CASE/OBSERVATION.")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="NAME", help="Only this model.")
    ] = None,
    status: Annotated[str | None, typer.Option(metavar="WORD", help="scored, excluded or aborted.")] = None,
    attempt: Annotated[
        int | None, typer.Option(metavar="N", help="Not the attempt that counts, but this.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print one cell's transcript and grade. Of several that match, one that went wrong."""
    import polars as pl

    from dayshift.dashboards.text import console
    from dayshift.dashboards.transcript import transcript_view
    from dayshift.runs.run import open_run
    from dayshift.runs.standing import CELL_KEY, latest_attempts
    from dayshift.runs.transcripts import read_transcripts
    from dayshift.store.folder import RunFolder

    cells = open_run(run).cells.with_columns(cell=pl.concat_str(CELL_KEY, separator="/"))
    if cells.is_empty():
        raise InputError(Problem("no cell has ended yet.", "See `dayshift status`.", str(run)))
    cells = latest_attempts(cells) if attempt is None else _only(cells, "attempt", attempt)
    cells = _only(_only(cells, "model", model), "status", status)
    cells = _only(cells, "cell" if cell and cell not in cells["case"] and "/" in cell else "case", cell)
    cells = cells.sort(pl.col("status") != "excluded", pl.col("strict").fill_null(False), *CELL_KEY)
    folder = RunFolder(run)
    [transcript] = read_transcripts(folder, [cells.row(0, named=True)], folder.read_tariffs())
    if as_json:
        print_json(asdict(transcript))
    else:
        console().print(transcript_view(transcript))
    if cells.height > 1:
        note(f"\nThis is 1 of {cells.height:,} cells that match. Others, as CELL:")
        for name in cells["cell"][1 : MAX_LISTED + 1]:
            note(f"  {name}")


def _only(cells: "pl.DataFrame", column: str, value: Any) -> "pl.DataFrame":
    if value is None:
        return cells
    if (matching := cells.filter(cells[column] == value)).is_empty():
        known = map(str, cells[column].unique(maintain_order=True)[:5000])
        raise InputError(Problem(f"no ended cell has the {column} '{value}'.", suggest(value, known)))
    return matching
