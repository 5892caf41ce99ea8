# ruff: noqa: I001
# fmt: off
from dayshift import Case, Check, Grade, Suite

class Refund(Case):
    order: str
    owed: int

class Refunds(Suite):
    name = "refunds"
    version = "1"

    def cases(self):
        yield Refund(id="late-1", scenario="late", order="A17", owed=40)

    async def play(self, case, episode):
        paid = []

        def refund(order: str, amount: int) -> str:
            """Send money back for an order."""
            paid.append([order, amount])
            return "done"

        chat = episode.chat(system="A late order gets $40 back.", tools=[refund])
        reply = await chat.say(f"Order {case.order} came late.")   # runs tools until the model answers
        return {"paid": paid, "said": reply.text}

    def grade(self, case, outcome):
        right = [case.order, case.owed] in outcome["paid"]
        return Grade(goal=right, checks=[Check(name="paid_once", passed=len(outcome["paid"]) == 1)])
