import shutil

import pytest

from tests.support.campaigns import TALLY, run_here, spec_for, tally_player
from tests.support.standin import StandIn


@pytest.fixture
def suite_file(tmp_path):
    return shutil.copy(TALLY, tmp_path / "tally.py")


@pytest.fixture
def run(tmp_path, suite_file):
    with StandIn(tally_player) as server:
        model = {"tariff": {"input": 1, "output": 2}}
        run_here(spec_for(server, "ab", {"suite": str(suite_file)}, model), tmp_path / "run")
    return tmp_path / "run"
