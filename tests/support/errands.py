"""A suite with prompts of a known size. Its `trouble` option breaks it in a chosen way."""

import os
import time

from dayshift import Case, Grade, Suite


class Errands(Suite):
    name = "errands"

    class Options(Suite.Options):
        trouble: str = ""
        judged: bool = False

    def cases(self):
        for number in range(40):
            yield Case(id=f"c{number}", scenario=f"s{number}", category="long" if number < 4 else "short")

    def roles(self):
        return ["judge"] if self.options.judged else []

    async def play(self, case, episode):
        match self.options.trouble:
            case "raises":
                raise KeyError("lost")
            case "exits":
                os._exit(1)
            case "hangs":
                time.sleep(600)
        print("a suite may print")
        chat = episode.chat(system="x" * 40_000)
        await chat.say("Go.")
        await chat.say("Again.")
        if self.options.judged:
            await episode.chat(role="judge").say("Well?")

    def grade(self, case, outcome):
        return Grade(goal=True)

    def baselines(self):
        if self.options.trouble == "broken baselines":
            raise KeyError("script")

        async def agree(seat):
            return "Done."

        return {} if self.options.trouble == "no baseline" else {"reference": agree, "judge": agree}
