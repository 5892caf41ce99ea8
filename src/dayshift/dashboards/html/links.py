"""Addresses within the page. `static/cases.js` reads them."""

from urllib.parse import urlencode

from dayshift.analysis.figures import Result


def cases_link(result: Result, **filters: str) -> str:
    """Opens a contestant's cells, narrowed by `category`, `check`, `show`, `reason` or `versus`."""
    return "#cases?" + urlencode({"suite": result.suite, "model": result.model, **filters})
