"""`dayshift export`: a bundle to send or publish."""

from pathlib import Path
from typing import Annotated

import typer

from dayshift.cli.options import RunArgument
from dayshift.cli.output import JsonFlag, print_json, print_lines


def command(
    run: RunArgument,
    target: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder.")],
    public: Annotated[
        bool, typer.Option("--public", help="Leave out answer keys, reasoning and private cases.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a copy of a run that verifies on another machine, or one that is safe to publish."""
    from dayshift.evidence.export import export

    digest = export(run, target, public)
    if as_json:
        print_json({"path": str(target), "public": public, "digest": digest})
    else:
        print_lines(f"Exported to {target}", f"Digest: {digest}")
