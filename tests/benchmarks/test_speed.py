import subprocess
import sys
import time

import pytest

from benchmarks.speed.contenders import ROOT
from benchmarks.speed.meter import Meter
from benchmarks.speed.table import Line, markdown

BUSY = "import time\nwhile time.process_time() < 0.3: pass\nprint(flush=True)\ntime.sleep(60)"
KILLS_ITS_CHILD = f"""
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", {BUSY!r}], stdout=subprocess.PIPE)
child.stdout.readline()
time.sleep(0.3)
child.kill()
"""


def test_the_quick_form_of_a_row_prints_its_verdict_and_the_hardware():
    command = [sys.executable, "-m", "benchmarks.speed", "--quick", "--only", "journal"]
    lines = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    assert lines[2].startswith("| Journal, 50 turns against 5 |")
    assert lines[2].endswith("| at most 11 times | met |")
    assert "cores of" in lines[4]


def test_a_missed_target_is_marked():
    assert markdown([Line("Time", "2 s", "under 1 s", False)]).endswith("| **missed** |")


def test_the_cpu_of_a_killed_child_is_counted():
    before = time.monotonic()
    with Meter([sys.executable, "-c", KILLS_ITS_CHILD]) as meter:
        meter.finish()
    assert meter.cpu_s_since(before) > 0.25


def test_a_contender_that_fails_gives_no_figure():
    with (
        Meter([sys.executable, "-c", "exit('no luck')"]) as meter,
        pytest.raises(RuntimeError, match="no luck"),
    ):
        meter.finish()
