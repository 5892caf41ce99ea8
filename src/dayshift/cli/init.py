"""`dayshift init`: files to start from."""

from pathlib import Path
from typing import Annotated

import typer

from dayshift.cli.output import JsonFlag, note, print_json, print_lines
from dayshift.errors import InputError, Problem
from dayshift.inputs.files import writing_to


def command(
    suite: Annotated[bool, typer.Option("--suite", help="Write a small suite of your own instead.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a campaign.yaml in this folder that runs at once, with no key."""
    from dayshift.campaigns.starter import starter_files

    files = starter_files(suite)
    first = next(iter(files))
    if Path(first).exists():
        raise InputError(Problem("exists already.", "Move it away, or use another folder.", first))
    for name, text in files.items():
        with writing_to(Path(name), "Use another folder."):
            Path(name).write_text(text, encoding="utf-8")
    if as_json:
        print_json({"files": list(files)})
    else:
        print_lines(*(f"Wrote {name}" for name in files))
    note(f"Next: dayshift {'check' if suite else 'run'} {first}")
