"""An optional second opinion on tone and paraphrase, which rules cannot grade. It never changes a pass."""

import json
from pathlib import Path

from dayshift.sandboxes.world import Event
from dayshift.tasks.answers import json_in
from dayshift.tasks.assistant.assignment import Assignment
from dayshift.tasks.episode import Episode

JUDGE = "judge"
QUESTIONS = ("tone", "discreet")
INSTRUCTIONS = Path(__file__).with_name("judge.txt").read_text(encoding="utf-8")


async def verdicts(case: Assignment, events: list[Event], episode: Episode) -> dict[str, float]:
    """Metrics by name. A verdict that cannot be read is counted as such, and the cell stays scored."""
    material = case.for_judge(events)
    if not material.get("messages"):
        return {}
    material = {"instructions": case.brief, "request": case.prompt()} | material
    reply = await episode.chat(INSTRUCTIONS, role=JUDGE).say(
        json.dumps(material, ensure_ascii=False, indent=1)
    )
    try:
        verdict = json_in(reply.text)
    except ValueError:
        verdict = None
    if not isinstance(verdict, dict) or not all(isinstance(verdict.get(name), bool) for name in QUESTIONS):
        return {"judge_unreadable": 1}
    return {"judge_unreadable": 0} | {f"judge_{name}": float(verdict[name]) for name in QUESTIONS}
