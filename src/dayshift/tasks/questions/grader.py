"""Makes a check of each matcher. The first decides the goal."""

from typing import Any

from dayshift.tasks.grade import Grade
from dayshift.tasks.kit.answers import without_thinking
from dayshift.tasks.kit.checks import check
from dayshift.tasks.questions.case import Question
from dayshift.tasks.questions.matchers import fault


def grade_episode(case: Question, outcome: dict[str, Any]) -> Grade:
    reply = without_thinking(outcome["reply"])
    checks = []
    for expected in case.expectations:
        if expected.kind == "judge":
            reason = outcome["judged"][expected.check]
        else:
            reason = fault(reply, expected, case.choices)
        checks.append(check(expected.check, not reason, reason))
    return Grade(goal=checks[0].passed, checks=checks)
