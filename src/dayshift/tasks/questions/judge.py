"""The matcher that asks another model."""

import json
from pathlib import Path

from dayshift.tasks.answers import json_in
from dayshift.tasks.episode import Episode
from dayshift.tasks.questions.case import Expectation, Question
from dayshift.tasks.questions.grader import NO_ANSWER

JUDGE = "judge"
INSTRUCTIONS = Path(__file__).with_name("judge.txt").read_text(encoding="utf-8")


async def judged_fault(reply: str, expected: Expectation, case: Question, episode: Episode) -> str:
    """Why the judge fails the reply, or nothing if it passes."""
    if not reply:
        return NO_ANSWER
    # As a JSON string, the reply cannot close its own quotation and speak as the harness.
    material = {
        "conversation": [turn.model_dump() for turn in case.turns],
        "references": expected.accepted,
        "reply": reply,
    }
    chat = episode.chat(INSTRUCTIONS, role=JUDGE)
    answer = await chat.say(json.dumps(material, ensure_ascii=False, indent=1))
    try:
        verdict = json_in(answer.text)
    except ValueError:
        verdict = None
    correct = str(verdict.get("correct")).lower() if isinstance(verdict, dict) else None
    if answer.stop != "stop" or correct not in ("true", "false"):
        episode.reject_reply(f"the judge's verdict cannot be read: {answer.text[:200]!r}")
    return "" if correct == "true" else f"the judge says: {verdict.get('reason') or 'not correct'}"
