"""Whether a campaign of 30 models takes as long as its providers do."""

import functools
import math

from benchmarks.speed.contenders import Bench, Load
from benchmarks.speed.server import Behaviour, Books
from benchmarks.speed.table import Line

MODELS, EPISODES, TURNS = 30, 48, 3
FASTEST_S, SLOWEST_S = 0.2, 5.0
LATENCIES_S = [FASTEST_S * (SLOWEST_S / FASTEST_S) ** (number / (MODELS - 1)) for number in range(MODELS)]
# Slower models get higher limits, so that all have about the same time to fill and none has slack to hide in.
LOAD = Load(EPISODES, TURNS, tuple(math.ceil(EPISODES / (SLOWEST_S // each)) for each in LATENCIES_S))
LIMITS = dict(zip(LOAD.models, LOAD.concurrency, strict=True))


def _latencies_s(bench: Bench) -> dict[str, float]:
    scale = 0.2 if bench.quick else 1
    return {model: scale * latency for model, latency in zip(LOAD.models, LATENCIES_S, strict=True)}


def _finished_after_s(books: Books) -> dict[str, float]:
    return {model: at - books.first_request_at for model, at in books.last_reply_at.items()}


@functools.cache
def _undisturbed(bench: Bench) -> dict[str, float]:
    return _finished_after_s(bench.play("dayshift", LOAD, Behaviour(_latencies_s(bench))).books)


def schedule(bench: Bench) -> list[Line]:
    latencies, finished = _latencies_s(bench), _undisturbed(bench)
    ideal = max(math.ceil(EPISODES / LIMITS[model]) * TURNS * latencies[model] for model in LOAD.models)
    # A model's first request goes alone, so that a wrong key costs one request. That is start-up.
    taken = max(finished[model] - latencies[model] for model in LOAD.models)
    measured = (
        f"{taken:.1f} s against {ideal:.1f} s: {taken / ideal:.2f} times "
        f"({max(finished.values()):.1f} s with each model's lone first request)"
    )
    measure = f"Wall time of {MODELS} models, beside the ideal schedule"
    return [Line(measure, measured, "at most 1.1 times, start-up aside", taken <= 1.1 * ideal)]


def straggler(bench: Bench) -> list[Line]:
    latencies, before = _latencies_s(bench), _undisturbed(bench)
    *others, slowed = LOAD.models

    def others_have_finished() -> bool:
        replies = bench.server.books().replies
        return all(replies.get(model) == EPISODES * TURNS for model in others)

    behaviour = Behaviour(latencies, later_latency_s={slowed: 20 * latencies[slowed]})
    with bench.start("dayshift", LOAD, bench.new_folder(), behaviour) as meter:
        meter.wait_until(others_have_finished)
    after = _finished_after_s(bench.server.books())
    delay = max(after[model] / before[model] - 1 for model in others)
    measured = f"{delay:+.1%} for the worst hit of the other {len(others)}"
    return [Line("One model made 20 times slower", measured, "the others within 5%", delay <= 0.05)]
