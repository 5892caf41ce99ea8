import shutil

import pytest

from tests.support.campaigns import TALLY, run_here, spec_for, tally_player
from tests.support.standin import StandIn


def play(suite_file, out):
    with StandIn(tally_player) as server:
        model = {"tariff": {"input": 1, "output": 2}}
        run_here(spec_for(server, "ab", {"suite": str(suite_file)}, model), out)
    return out


@pytest.fixture
def suite_file(tmp_path):
    return shutil.copy(TALLY, tmp_path / "tally.py")


@pytest.fixture
def run(tmp_path, suite_file):
    """Of `suite_file`, which the test may change."""
    return play(suite_file, tmp_path / "run")


@pytest.fixture(scope="session")
def played_once(tmp_path_factory):
    return play(TALLY, tmp_path_factory.mktemp("evidence") / "run")
