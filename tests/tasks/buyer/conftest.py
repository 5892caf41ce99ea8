import pytest

from dayshift.sandboxes.world import World
from dayshift.tasks.buyer.suite import Buying
from dayshift.tasks.buyer.world import Wholesaler


@pytest.fixture(scope="session")
def cases():
    return {case.id: case for case in Buying().cases()}


@pytest.fixture
def firm(cases):
    quarter = cases["city-market-normal"].quarter
    return Wholesaler(quarter, World(quarter.opens))
