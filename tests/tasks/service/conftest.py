import asyncio

import pytest

from dayshift.tasks.rehearsal import rehearse
from dayshift.tasks.service.suite import Service


@pytest.fixture(scope="session")
def cases():
    return {case.id: case for case in Service().cases()}


@pytest.fixture(scope="session")
def play():
    def play(case, script):
        rehearsal = asyncio.run(rehearse(Service(), case, script))
        assert rehearsal.ending.status == "scored", rehearsal.ending.detail
        return rehearsal

    return play
