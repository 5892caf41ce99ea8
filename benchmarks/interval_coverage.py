"""Measures, by seeded simulation, how often intervals hold the truth and how often tests cry wolf.

Run `python benchmarks/interval_coverage.py`. It exits 1 if an interval or a test misses its target.
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np

from dayshift.analysis.intervals import ALPHA, mean_error, rate_difference_error, rate_interval, t_interval
from dayshift.analysis.significance import sign_flip

SEED = 5
DRAWS = 10_000
SIGN_FLIP_DRAWS = 100
LEAST_COVERAGE = 0.93
PLANTED_GAP = 0.1

SHAPES = ("equal", "uneven", "one large")
GRID = list(product((6, 11, 22, 44), (3, 12, 46), (0.5, 0.8, 0.9, 0.97), (0.05, 0.3, 0.6)))


@dataclass(frozen=True)
class Setting:
    shape: str
    scenarios: int
    cases: int
    rate: float
    correlation: float

    @property
    def sizes(self):
        """Uneven sizes run from a quarter of `cases` to four times as many. A large one has half of all."""
        if self.shape == "uneven":
            return np.ceil(self.cases * np.geomspace(0.25, 4, self.scenarios))
        sizes = np.full(self.scenarios, float(self.cases))
        if self.shape == "one large":
            sizes[0] = sizes[1:].sum()
        return sizes

    def passes(self, random, draws, rate):
        """Passes by scenario: each has a rate of its own, from a beta distribution around `rate`."""
        weight = 1 / self.correlation - 1
        rates = random.beta(rate * weight, (1 - rate) * weight, (draws, self.scenarios))
        return random.binomial(self.sizes.astype(int), rates).astype(float)

    def scores(self, random, draws):
        """Mean scores by scenario, normal around zero."""
        variance = self.correlation + (1 - self.correlation) / self.sizes
        return random.normal(0, np.sqrt(variance), (draws, self.scenarios))


def share_holding(truth, interval):
    low, high = interval
    return float(np.mean((low <= truth) & (truth <= high)))


def rate_coverage(setting, random, draws):
    passes, sizes = setting.passes(random, draws, setting.rate), setting.sizes
    return share_holding(setting.rate, rate_interval(passes.sum(-1) / sizes.sum(), passes / sizes, sizes))


def score_coverage(setting, random, draws):
    """One minus this is the paired t test's false-alarm rate: it is the same calculation on differences."""
    means, sizes = setting.scores(random, draws), setting.sizes
    return share_holding(0, t_interval(means @ sizes / sizes.sum(), *mean_error(means, sizes)))


def difference_coverage(setting, random, draws, gap=PLANTED_GAP):
    totals = setting.passes(random, draws, setting.rate) - setting.passes(random, draws, setting.rate - gap)
    sizes = setting.sizes
    interval = t_interval(totals.sum(-1) / sizes.sum(), *rate_difference_error(totals / sizes, sizes))
    return share_holding(gap, interval)


def no_difference_coverage(setting, random, draws):
    return difference_coverage(setting, random, draws, gap=0)


def sign_flip_false_alarms(setting, random, draws):
    totals = setting.passes(random, draws, setting.rate) - setting.passes(random, draws, setting.rate)
    return float(np.mean([sign_flip(draw)[0] <= ALPHA for draw in totals]))


COVERAGES = (rate_coverage, score_coverage, difference_coverage, no_difference_coverage)


def main():
    random, missed = np.random.default_rng(SEED), False
    for shape in SHAPES:
        settings = [Setting(shape, *values) for values in GRID]
        print(f"{shape} scenarios, {len(settings)} settings")
        for measure in COVERAGES:
            shares = [measure(setting, random, DRAWS) for setting in settings]
            under = sum(share < LEAST_COVERAGE for share in shares)
            missed |= under > 0
            print(f"  {measure.__name__:24} least {min(shares):.1%}, median {np.median(shares):.1%}")
            if under:
                print(f"    {under} under {LEAST_COVERAGE:.0%}, worst {settings[np.argmin(shares)]}")
        alarms = np.mean([sign_flip_false_alarms(setting, random, SIGN_FLIP_DRAWS) for setting in settings])
        missed |= alarms > ALPHA
        print(f"  {'sign_flip_false_alarms':24} {alarms:.1%} over all settings", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
