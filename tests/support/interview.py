"""A suite with a judge and a clock, and options that each change one thing."""

from datetime import UTC, datetime

from dayshift import Case, Grade, Suite


class Question(Case):
    answer: str
    hour: int


class Interview(Suite):
    name = "interview"
    version = "1"

    class Options(Suite.Options):
        answer: str = "yes"
        hour: int = 9
        rubric: str = "Is it right?"
        verdict: str = "yes"

    def roles(self):
        return ["judge"]

    def cases(self):
        yield Question(id="q", answer=self.options.answer, hour=self.options.hour)

    async def play(self, case, episode):
        episode.world(datetime(2026, 1, 5, case.hour, tzinfo=UTC))
        said = (await episode.chat().say("Well?")).text
        verdict = (await episode.chat(role="judge").say(f"{self.options.rubric} {said}")).text
        if verdict != self.options.verdict:
            episode.reject_reply("no verdict")
        return {"said": said}

    def grade(self, case, outcome):
        return Grade(goal=outcome["said"] == case.answer)

    def baselines(self):
        async def reference(seat):
            return seat.case.answer

        return {"reference": reference}
