"""`dayshift verify`: check a run offline."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from dayshift.cli.options import RunArgument
from dayshift.cli.output import MAX_PROBLEMS_SHOWN, Exit, JsonFlag, print_json, print_lines
from dayshift.phrases import counted


def command(
    run: RunArgument,
    digest: Annotated[
        str | None, typer.Option(metavar="SHA256", help="The digest that was published.")
    ] = None,
    trust_code: Annotated[
        bool, typer.Option("--trust-code", help="Run the suite code that the run holds, to replay its cells.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check a run's files, replay its episodes and recompute its grades. Needs no key or network."""
    from dayshift.evidence.verify import verify

    with redirect_stdout(sys.stderr):  # a suite's code may print
        verification = verify(run, digest, trust_code)
    if as_json:
        print_json(verification.to_json())
    else:
        print_lines(
            *map(str, verification.problems[:MAX_PROBLEMS_SHOWN]),
            *(
                f"{counted(count, 'cell was', 'cells were')} not replayed: {why}."
                for why, count in verification.not_replayed.items()
            ),
            f"Digest: {verification.digest or 'none'}",
            verification.last_line(),
        )
    raise typer.Exit(Exit.FAILED if verification.problems else Exit.DONE)
