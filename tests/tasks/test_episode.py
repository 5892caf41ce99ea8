import asyncio
import contextlib

import pytest

from dayshift import InputError
from dayshift.tasks.freezing import freeze_cases, spread
from dayshift.tasks.loading import find_suite
from dayshift.tasks.rehearsal import rehearse
from tests.support.refunds import Refunds
from tests.support.tills import Tills

[CASE] = Refunds().cases()


async def refund(seat):
    await seat.call("refund", order="A17", amount=40)


def test_concurrent_episodes_share_no_state():
    class Interleaved(Refunds):
        async def play(self, case, episode):
            await asyncio.sleep(0)
            return await super().play(case, episode)

    async def crowd(suite):
        return await asyncio.gather(*(rehearse(suite, CASE, refund) for _ in range(5)))

    assert [played.ending.outcome["paid"] for played in asyncio.run(crowd(Interleaved()))] == [
        [["A17", 40]]
    ] * 5


def test_a_model_that_never_stops_is_a_scored_failure():
    async def endless(seat):
        while True:
            await refund(seat)

    ending = asyncio.run(rehearse(Refunds(), CASE, endless)).ending
    assert (ending.status, ending.reason, ending.steps, ending.grade["goal"]) == (
        "scored",
        "turn_limit",
        50,
        False,
    )


def test_a_suite_that_swallows_a_fault_is_still_unscored():
    class Swallows(Refunds):
        async def play(self, case, episode):
            with contextlib.suppress(BaseException):
                await episode.chat(role="judge").say("Well?")
            return {"paid": [["A17", 40]]}

    ending = asyncio.run(rehearse(Swallows(), CASE, refund)).ending
    assert (ending.status, ending.grade) == ("excluded", None)


@pytest.mark.parametrize(
    ("source", "message"), [("\n1 / 0", r"mine.py:2: .*ZeroDiv"), ("", "defines no suite")]
)
def test_a_suite_that_cannot_be_loaded_is_bad_input(source, message, tmp_path):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        find_suite("mine.py", tmp_path)


def test_a_private_seed_adds_other_cases_and_leaves_the_public_ones():
    cases = freeze_cases(Tills(), "secret")
    assert cases[:100] == freeze_cases(Tills())
    assert [case.id for case in cases[100:]] == [f"{case.id}@private" for case in cases[:100]]
    assert cases[100].digest not in (cases[0].digest, freeze_cases(Tills(), "other")[100].digest)


def test_a_limit_is_spread_over_scenarios_and_kept_by_a_larger_one():
    cases = freeze_cases(Tills())
    assert {case.scenario for case in spread(cases, 7, 2)} == {"late", "rare_bill"}
    assert spread(cases, 7, 9)[:2] == spread(cases, 7, 2)
