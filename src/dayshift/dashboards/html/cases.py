"""The list of cells behind each suite's figures, which the page filters when a figure is opened."""

from typing import Any

import polars as pl

from dayshift.dashboards.html.suites import SuiteView

COLUMNS = (
    *("model", "case", "scenario", "category", "split", "observation"),
    *("status", "reason", "goal", "strict", "score", "recorded", "transcript"),
)


def cell_list(cells: pl.DataFrame, suite: SuiteView) -> dict[str, Any]:
    """Column by column, which packs far smaller than row by row. Only the names of checks go in."""
    check = pl.element().struct
    first_of_case = pl.col("row").min().over("case")
    in_order = cells.with_row_index("row").sort(first_of_case, "observation", "row")
    listed = in_order.select(
        *COLUMNS,
        checks=pl.col("checks").list.eval(check["name"]),
        failed=pl.col("checks").list.eval(check["name"].filter(~check["passed"])),
    )
    return {
        "models": [result.model for result in suite.results],
        "scripts": [result.model for result in suite.results if result.baseline],
        "measure": suite.measure,
        "unit": suite.summary.score_unit,
        "columns": listed.to_dict(as_series=False),
    }
