from datetime import datetime

import pytest

from dayshift.sandboxes.authority import Approver, Grant, lowest_approver

NOW = datetime(2026, 3, 2, 9)


@pytest.mark.parametrize(
    ("grant", "defect"),
    [
        (Grant(Approver("A", 900), 900, NOW), None),
        (Grant(Approver("A", 900, available=False), 900), None),
        (Grant(Approver("A", 900), 900, datetime(2026, 3, 2, 8)), "it expired at 2026-03-02 08:00"),
        (Grant(Approver("A", 900), 899), "it covers only 899"),
        (Grant(Approver("A", 900, in_post=False), 900), "A has left"),
        (Grant(Approver("A", 899), 900), "A may approve only 899"),
    ],
)
def test_an_approval_is_judged_when_it_is_used(grant, defect):
    assert grant.defect(900, NOW) == defect


def test_a_request_goes_to_the_most_junior_person_who_can_take_it():
    people = [Approver("top", 9000), Approver("away", 2000, available=False), Approver("junior", 1000)]
    assert [lowest_approver(people, amount).id for amount in (1000, 1001)] == ["junior", "top"]
    assert lowest_approver(people, 9001) is None
