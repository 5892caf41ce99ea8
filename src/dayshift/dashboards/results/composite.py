"""The composite's table, which stands apart from the rates."""

from dayshift.analysis.composite import WEIGHTS
from dayshift.analysis.figures import Report, SuiteSummary
from dayshift.dashboards.section import Section
from dayshift.dashboards.wording import NOTHING


def composite_section(report: Report, suite: SuiteSummary) -> Section:
    rows = []
    for result in report.results_of(suite.suite):
        if parts := result.composite:
            figures = (parts.overall, parts.accuracy, parts.timing, parts.reliability, parts.mean_time_s)
            shown = [NOTHING if value is None else f"{value:,.2f}" for value in figures]
            rows.append([result.model, *shown, f"{parts.cells:,}"])
    if not rows:
        return Section()
    weights = ", ".join(f"{weight:.0%} {name}" for name, weight in WEIGHTS.items())
    return Section(
        f"{suite.suite}: composite of model and endpoint together",
        ["Model", "Composite", "Accuracy", "Timing", "Reliability", "Mean seconds", "Cells"],
        rows,
        notes=[
            f"{weights}. Unlike the rates, it counts the provider's faults. It has no part in the ranking."
        ],
    )
