import pytest

from tests.support.campaigns import tally_player
from tests.support.standin import StandIn


@pytest.fixture
def server():
    with StandIn(tally_player) as standin:
        yield standin


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"
