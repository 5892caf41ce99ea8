import shutil

import pytest

from dayshift import open_run
from tests.support.campaigns import table
from tests.support.command import dayshift_here


def make_lenient(suite_file, version_line='version = "1"'):
    source = suite_file.read_text().replace('outcome["said"] == "done"', "True")
    suite_file.write_text(source.replace('version = "1"', version_line))


def goal_rates(run, *flags):
    return [result["goal_rate"] for result in dayshift_here("report", run, "--json", *flags).json["results"]]


@pytest.mark.parametrize(
    ("line", "version"), [('grader_version = "2"', "2"), ('version = "2"', "2"), ('version = "1"', "1+")]
)
def test_regrade_adds_grades_lists_flips_and_keeps_the_old_ones(run, suite_file, line, version):
    before, frozen = goal_rates(run), table(run, "cells")
    make_lenient(suite_file, line)
    [suite] = dayshift_here("regrade", run, "--json").json["suites"]
    assert suite["grader_version"].startswith(version)
    assert len(suite["flipped"]) == (~frozen["goal"]).sum() > 0
    assert (goal_rates(run), goal_rates(run, "--grader-version", "1")) == ([1, 1], before)
    assert table(run, "cells").equals(frozen)
    assert dayshift_here("verify", run, "--trust-code").out.endswith("OK 8/8 cells\n")
    digest = open_run(run).digest
    assert "already graded" in dayshift_here("regrade", run).out
    assert open_run(run).digest == digest


def test_grader_that_fails_changes_nothing(run, suite_file):
    digest = open_run(run).digest
    suite_file.write_text(suite_file.read_text().replace('outcome["said"]', 'outcome["typo"]'))
    result = dayshift_here("regrade", run)
    assert (result.code, "KeyError" in result.err, open_run(run).digest) == (2, True, digest)


def test_moved_suite_file_must_be_named(run, suite_file, tmp_path):
    make_lenient(suite_file)
    moved = shutil.move(suite_file, tmp_path / "moved.py")
    assert "--suite FILE" in dayshift_here("regrade", run).err
    assert "8 cells regraded" in dayshift_here("regrade", run, "--suite", moved).out


def test_options_that_no_longer_fit_the_suite_are_bad_input(run, suite_file):
    suite_file.write_text(suite_file.read_text().replace("size: int = 4", "size: int"))
    result = dayshift_here("regrade", run)
    assert (result.code, "'size' is missing" in result.err) == (2, True), result.err


def test_regrade_writes_the_runs_page_with_the_new_grades(run, suite_file):
    make_lenient(suite_file)
    (run / "report.html").write_text("the old grades")
    dayshift_here("regrade", run)
    assert open_run(run).digest in (run / "report.html").read_text()


def test_regrade_with_nothing_to_do_says_how_to_apply_a_changed_case(run):
    assert "--rerun-changed" in dayshift_here("regrade", run).err
