from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from dayshift.analysis.significance import holm, sign_flip, smallest_sign_flip_p


@pytest.mark.parametrize("step", [0.5, 1 / 3, np.pi], ids=["halves", "thirds", "no lattice"])
@given(st.lists(st.integers(-9, 9), min_size=1, max_size=8))
def test_sign_flip_equals_trying_every_sign(step, multiples):
    totals = np.array(multiples) * step
    sums = np.array(list(product([-1, 1], repeat=len(totals)))) @ totals
    assert sign_flip(totals) == (pytest.approx(np.mean(np.abs(sums) >= abs(totals.sum()) - 1e-9)), True)


def test_sign_flip_on_single_cases_is_mcnemars_exact_test():
    totals = np.array([1.0] * 1100 + [-1.0] * 900 + [0.0] * 3000)
    assert sign_flip(totals) == (pytest.approx(stats.binomtest(900, 2000).pvalue), True)


def test_sign_flip_says_when_it_is_approximate_and_stays_close():
    totals = np.random.default_rng(2).normal(0.2, 1, 80)
    sampled = stats.permutation_test(
        [totals], np.sum, permutation_type="samples", rng=np.random.default_rng(1)
    )
    assert sign_flip(totals) == (pytest.approx(sampled.pvalue, abs=0.01), False)


def test_a_clean_sweep_gives_the_smallest_p():
    assert sign_flip(np.arange(1.0, 7))[0] == pytest.approx(smallest_sign_flip_p(6)) == 0.03125


def test_holm_agrees_with_statsmodels():
    p_values = [0.01, 0.04, 0.03, 0.005, 0.9, 0.03, 0.6]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
