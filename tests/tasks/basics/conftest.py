import pytest

from dayshift.tasks.basics.suite import Basics


@pytest.fixture(scope="session")
def cases():
    return {case.id: case for case in Basics().cases()}


@pytest.fixture
def grade(cases):
    return lambda case_id, reply, **outcome: Basics().grade(cases[case_id], {"reply": reply, **outcome})
