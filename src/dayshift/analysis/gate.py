"""Whether results are good enough to release. Too little evidence never passes."""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from dayshift.analysis.comparison import Comparison, SuiteComparison
from dayshift.analysis.figures import Report, Result
from dayshift.analysis.rates import Measure

Outcome = Literal["passed", "failed", "undecided"]


class Verdict(BaseModel):
    model: str
    suite: str
    outcome: Outcome
    reason: str


class Gate(BaseModel):
    outcome: Outcome
    verdicts: list[Verdict]


def check_floors(report: Report, floors: Mapping[Measure, float]) -> Gate:
    """Every model must reach every floor on every suite. Baselines are judged only if there is no model."""
    models = [result for result in report.results if not result.baseline]
    verdicts = []
    for result in models or report.results:
        for measure, floor in floors.items():
            outcome, reason = _against_floor(result, measure, floor, report.min_coverage)
            verdicts.append(Verdict(model=result.model, suite=result.suite, outcome=outcome, reason=reason))
    return _gate(verdicts)


def check_regression(comparison: Comparison, margin: float, min_coverage: float) -> Gate:
    """B fails where the whole interval says that it is worse than A by more than `margin`."""
    verdicts = []
    for suite in comparison.comparisons:
        # A suite that only B has run is new, and cannot have regressed.
        if suite.assigned_a:
            outcome, reason = _against_margin(suite, margin, min_coverage)
            verdicts.append(Verdict(model=suite.model_b, suite=suite.suite, outcome=outcome, reason=reason))
    return _gate(verdicts)


def _gate(verdicts: list[Verdict]) -> Gate:
    outcomes = {verdict.outcome for verdict in verdicts}
    if "failed" in outcomes:
        return Gate(outcome="failed", verdicts=verdicts)
    return Gate(outcome="passed" if outcomes == {"passed"} else "undecided", verdicts=verdicts)


def _against_floor(
    result: Result, measure: Measure, floor: float, min_coverage: float
) -> tuple[Outcome, str]:
    rates = result.headline
    if rates.coverage < min_coverage:
        return "undecided", _too_little(rates.coverage, min_coverage)
    if (value := rates.value(measure)) is None:
        return "undecided", f"there is no figure for {measure}"
    # A mean of floats may fall a rounding error short of a floor that it meets.
    if value < floor - 1e-12:
        return "failed", f"{measure} {value:.6g} is under {floor:g}"
    return "passed", f"{measure} {value:.6g} is at least {floor:g}"


def _against_margin(suite: SuiteComparison, margin: float, min_coverage: float) -> tuple[Outcome, str]:
    if (coverage := min(suite.coverage_a, suite.coverage_b, suite.joint_coverage)) < min_coverage:
        return "undecided", _too_little(coverage, min_coverage)
    if suite.interval is None:
        return "undecided", "with fewer than two shared scenarios there is no interval"
    least, most = suite.interval
    if least > margin:
        return (
            "failed",
            f"{suite.measure} fell by at least {_rounded(least)}, more than the margin of {margin:g}",
        )
    room = f", though one of up to {_rounded(most)} is not ruled out" if most > margin else ""
    return "passed", f"no fall in {suite.measure} of more than {margin:g} was shown{room}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _too_little(coverage: float, min_coverage: float) -> str:
    return f"coverage {coverage:.4g} is under {min_coverage:g}"
