"""The free-text graders, against replies that a model wrote and labelled."""

import json
from pathlib import Path

import pytest

GRADERS = ["arithmetic", "algorithms", "logic", "summary", "asking", "tricks", "writing", "cutoff"]
MAX_MISGRADED = 0.05
MIN_REPLIES = 20


@pytest.mark.parametrize("right", [True, False], ids=["right", "wrong"])
@pytest.mark.parametrize("grader", GRADERS)
def test_few_replies_are_misgraded(grade, grader, right):
    lines = Path(__file__).with_name("answers").joinpath(f"{grader}.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, filter(None, lines)) if row["right"] == right]
    assert len(rows) >= MIN_REPLIES
    assert all(row["labels"] == "model-labelled" and row["case"].startswith(grader) for row in rows)
    misgraded = [row for row in rows if grade(row["case"], row["reply"]).strict != right]
    assert len(misgraded) / len(rows) < MAX_MISGRADED, misgraded
