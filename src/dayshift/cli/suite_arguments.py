"""How `suites`, `check` and `play` are told which suite is meant."""

from typing import Annotated

import typer

SUITE_HELP = "A suite's name, or the path of its .py file."

SuiteArgument = Annotated[str, typer.Argument(metavar="SUITE", help=SUITE_HELP)]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="One of the suite's options, as in a spec. Repeatable."),
]
