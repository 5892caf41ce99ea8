from datetime import datetime, timedelta

from dayshift import World


def test_events_happen_in_order_and_a_wait_ends_at_the_one_awaited():
    world = World(datetime(2026, 1, 1))
    for days in (3, 1, 2):
        world.schedule(timedelta(days), lambda days=days: world.log("due", days=days))
    world.advance(timedelta(9), until=lambda: len(world.events) == 2)
    assert [event["days"] for event in world.events] == [1, 2]
    assert world.now == datetime(2026, 1, 3)
