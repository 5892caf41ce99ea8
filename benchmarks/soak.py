"""Thirty models, a fifth of the replies faulty, and random kills of the driver and the workers.

python -m benchmarks.soak [--kills 20] [--cases 44]
"""

import argparse
import asyncio
import random
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.loopback import stay_on_loopback

MODELS = [f"model-{number}" for number in range(30)]
CONCURRENCY = 2
TURNS = 5
FAULTY = 0.2


def soak(folder: Path, kills: int, cases: int, seed: int = 0) -> dict[str, int]:
    """Raises `AssertionError` if a promise is broken, and otherwise returns what was counted."""
    from dayshift.evidence.verify import verify
    from tests.support import campaigns, command, processes, standin

    chance = random.Random(seed)
    faults = [standin.reset, standin.cut, standin.html, standin.no_choices, standin.error_object]
    faults += [lambda status=status: standin.fail(status) for status in (429, 500, 503, 529)]
    answered: Counter[tuple[str, str, int]] = Counter()

    async def answer(seen: standin.Seen) -> object:
        await asyncio.sleep(chance.uniform(0, 0.1))
        if chance.random() < FAULTY:
            return chance.choice(faults)()
        answered[campaigns.place(seen)] += 1
        return campaigns.tally_player(seen)

    def spec_for(server: standin.StandIn) -> dict[str, object]:
        suite, retry = {"size": cases, "turns": TURNS}, {"attempts": 20, "first_wait_s": 0.005}
        return campaigns.spec_for(server, MODELS, suite, {"concurrency": CONCURRENCY}, retry=retry)

    out, killed, needed = folder / "run", Counter[str](), len(MODELS) * cases * TURNS
    with standin.StandIn(answer) as server:
        arguments = ["run", campaigns.write_spec(folder, spec_for(server)), "--out", out]
        driver = command.start(*arguments)
        for number in range(kills):
            mark = len(server.requests) + chance.randint(1, needed // (kills + 1))
            while len(server.requests) < mark or not (workers := processes.workers_of(driver.pid)):
                assert driver.poll() is None, driver.communicate()
                time.sleep(0.01)
            if number % 2:
                processes.kill_driver(driver)
                driver = command.start(*arguments)
            else:
                chance.choice(workers).kill()
            killed["driver kills" if number % 2 else "worker kills"] += 1
        result = command.finish(driver, timeout=900)
        assert result.code == 0, result.err
    with standin.StandIn(campaigns.tally_player) as calm:
        campaigns.run_here(spec_for(calm), folder / "undisturbed")

    cells, calls = campaigns.table(out, "cells"), campaigns.table(out, "calls")
    assert cells.height == cells.n_unique(["model", "case"]) == len(MODELS) * cases
    assert campaigns.grades(out) == campaigns.grades(folder / "undisturbed")
    on_record = Counter(calls.select("model", "case", "step").rows())
    assert Counter(map(campaigns.place, server.requests)) <= on_record, "a request is not in `calls`"
    lost = Counter(calls.filter(error="lost").select("model", "case", "step").rows())
    repeats = answered - Counter(answered.keys())
    assert repeats <= lost, "a reply was bought twice, and had not been in flight"
    assert lost.total() <= kills * len(MODELS) * CONCURRENCY
    assert not verify(out, trust_code=True).problems
    return {
        **killed,
        "cells": cells.height,
        "requests that the server saw": len(server.requests),
        "rows in calls": calls.height,
        "faults": calls.height - calls["error"].null_count() - lost.total(),
        "lost in flight": lost.total(),
        "replies bought again": repeats.total(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--cases", type=int, default=44)
    options = parser.parse_args()
    stay_on_loopback()
    with tempfile.TemporaryDirectory() as scratch:
        for name, count in soak(Path(scratch), options.kills, options.cases).items():
            print(f"{name}: {count:,}")
