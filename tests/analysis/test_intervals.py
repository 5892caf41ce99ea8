import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from benchmarks import interval_coverage as simulation
from dayshift.analysis.intervals import mean_error, rate_difference_error, rate_interval, t_interval
from dayshift.analysis.power import detectable_difference
from dayshift.analysis.significance import sign_flip

SETTINGS = [
    simulation.Setting(shape, *values) for shape in simulation.SHAPES for values in simulation.GRID[::13]
]


def test_many_scenarios_of_one_cell_give_wilsons_interval():
    passes = np.array([1.0] * 700 + [0.0] * 300)
    expected = proportion_confint(700, 1000, method="wilson")
    assert rate_interval(0.7, passes, np.ones(1000)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("rate", [0.0, 1.0])
def test_a_perfect_record_lies_in_an_interval_that_is_not_a_point(rate):
    low, high = rate_interval(rate, np.full(11, rate), np.full(11, 40.0))
    assert low <= rate <= high
    assert high - low > 0.1


def test_equal_scenarios_give_the_t_interval_over_their_means():
    means = np.array([310.0, -42.5, 118.0, 905.25, 77.0, 260.0])
    interval = t_interval(means.mean(), *mean_error(means, np.full(6, 4.0)))
    assert interval == pytest.approx(tuple(stats.ttest_1samp(means, 0).confidence_interval()))


def test_ties_in_every_scenario_leave_room_for_a_difference_not_yet_seen():
    assert t_interval(0, *rate_difference_error(np.zeros(30), np.ones(30)))[1] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("coverage", simulation.COVERAGES)
def test_intervals_hold_the_truth_as_often_as_they_claim(coverage):
    random = np.random.default_rng(1)
    assert min(coverage(setting, random, 2000) for setting in SETTINGS) >= simulation.LEAST_COVERAGE


def test_the_simulation_catches_an_interval_that_ignores_scenarios():
    setting = simulation.Setting("equal", 6, 46, 0.8, 0.3)
    passes = setting.passes(np.random.default_rng(1), 1000, 0.8).sum(-1)
    assert simulation.share_holding(0.8, proportion_confint(passes, 6 * 46, method="wilson")) < 0.7


def test_the_sign_flip_test_raises_at_most_one_false_alarm_in_twenty():
    random = np.random.default_rng(1)
    assert np.mean([simulation.sign_flip_false_alarms(setting, random, 30) for setting in SETTINGS]) <= 0.05


def test_the_forecast_difference_is_found_about_four_times_in_five():
    gap, random = detectable_difference(44, 6), np.random.default_rng(1)
    setting = simulation.Setting("equal", 44, 6, 0.5, 0.3)
    totals = setting.passes(random, 400, 0.5 + gap / 2) - setting.passes(random, 400, 0.5 - gap / 2)
    assert 0.72 < np.mean([sign_flip(draw)[0] <= 0.05 for draw in totals]) < 0.88


def test_no_difference_is_detectable_with_five_scenarios():
    assert detectable_difference(5, 1000) is None
    assert detectable_difference(0, 0) is None
    assert 0 < detectable_difference(1000, 1) < detectable_difference(11, 46) < 1
