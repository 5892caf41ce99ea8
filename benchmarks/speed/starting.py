"""How long a user waits before anything happens."""

import subprocess
import timeit
from statistics import median

from benchmarks.speed.contenders import DAYSHIFT, Bench, Load
from benchmarks.speed.table import Line

LOAD = Load(50, 10, (50,))


def first_request(bench: Bench) -> list[Line]:
    seconds: dict[str, list[float]] = {"dayshift": [], "inspect": []}
    for _ in range(1 if bench.quick else 3):
        for contender, tries in seconds.items():
            tries.append(bench.seconds_to_first_request(contender, LOAD, bench.new_folder()))
    ours, inspect = map(median, seconds.values())
    measured = f"{ours:.1f} s against Inspect AI's {inspect:.1f} s"
    return [Line("From the command to the first request", measured, "no slower", ours <= inspect)]


def help_screen(bench: Bench) -> list[Line]:
    tries = timeit.repeat(lambda: subprocess.check_output([DAYSHIFT, "--help"]), number=1, repeat=5)
    return [Line("`dayshift --help`", f"{median(tries):.2f} s", "under 0.4 s", median(tries) < 0.4)]
