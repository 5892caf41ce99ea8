"""Keeps every test on loopback, and makes a missing system program fail in CI instead of skipping."""

import os

import pytest
from hypothesis import settings

from tests.support.loopback import stay_on_loopback

stay_on_loopback()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if (
        report.skipped
        and item.get_closest_marker("real_server")
        and os.environ.get("DAYSHIFT_REQUIRE_PROGRAMS")
    ):
        report.outcome, report.longrepr = "failed", f"may not be skipped here: {report.longrepr[-1]}"
    return report
