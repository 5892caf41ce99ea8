"""A report as a page that opens from disk and loads nothing from outside."""

from dayshift.dashboards.html.page import write_report, write_run_report

__all__ = ["write_report", "write_run_report"]
