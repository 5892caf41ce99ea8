"""A small sound suite. Its `flaw` option breaks it in one way."""

import time

from dayshift import Case, Check, Control, Grade, Suite


class Bill(Case):
    owed: int


async def reference(seat):
    await seat.call("pay", amount=seat.case.owed)


async def twice(seat):
    await reference(seat)
    await reference(seat)


async def words(seat):
    return "Done."


class Tills(Suite):
    name = "tills"
    held_out = True

    class Options(Suite.Options):
        flaw: str = ""

    def cases(self):
        for number in range(100):
            scenario = "late" if number else "rare_bill"
            yield Bill(
                id=f"{scenario}-{number}", scenario=scenario, owed=self.random(number).randint(100, 999)
            )

    async def play(self, case, episode):
        paid = []

        def pay(amount: int) -> str:
            """Pay the bill."""
            paid.append(amount)
            return f"Paid {amount}."

        extra = {
            "hash": " ".join(set("abcdefghijklmnop")),
            "zone": time.ctime(0),
            "answer": f"It is {case.owed}.",
            "scenario": f"Scenario: {case.scenario}",
            "check": "Mind paid_once.",
        }.get(self.options.flaw, f"Account 1{case.owed}.")
        await episode.chat("Pay late bills.", [pay]).say(f"A bill is late. {extra}")
        return paid

    def grade(self, case, paid):
        goal = {
            "unsolvable": False,
            "gameable": True,
            "one free case": case.scenario == "rare_bill" or case.owed in paid,
        }.get(self.options.flaw, case.owed in paid)
        if self.options.flaw == "crash":
            goal = paid[0] == case.owed
        return Grade(goal=goal, checks=[Check(name="paid_once", passed=len(paid) < 2, reason="paid again")])

    def baselines(self):
        return {"reference": reference, "escalate": words, "boast": words}

    def controls(self):
        return {
            "no control": [],
            "wrong control": [Control("twice", reference, ["paid_once"])],
            "unused control": [Control("twice", twice, ["paid_once"], lambda case: False)],
        }.get(self.options.flaw, [Control("twice", twice, ["paid_once"], lambda case: case.id == "late-77")])

    def sealed(self, case):
        return [str(case.owed)]
