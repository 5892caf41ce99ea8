"""A multi-turn suite with a tool and a simulated customer. Its spec needs `roles: {customer: MODEL}`."""

from dayshift import Case, Check, Grade, Suite

HOST = "You take bookings for a restaurant. Find out the day and the size of the party, then book once."
GUEST = "You want a table on {day} for {party}. Give a detail only when asked. Say BYE once it is booked."
MAX_TURNS = 6


class Wish(Case):
    day: str
    party: int


class Bookings(Suite):
    name = "bookings"
    version = "1"

    def cases(self):
        yield Wish(id="couple", day="Friday", party=2)
        yield Wish(id="family", day="Sunday", party=7)

    def roles(self):
        return ["customer"]

    async def play(self, case, episode):
        booked = []

        def book(day: str, party: int) -> str:
            """Book a table."""
            booked.append([day.title(), party])
            return "Booked."

        host = episode.chat(system=HOST, tools=[book])
        guest = episode.chat(system=GUEST.format(day=case.day, party=case.party), role="customer")
        said = "Hello, I would like a table."
        for _ in range(MAX_TURNS):
            answer = await host.say(said)
            said = (await guest.say(answer.text or "(silence)")).text
            if "BYE" in said:
                break
        return {"booked": booked}

    def grade(self, case, outcome):
        right = [case.day, case.party] in outcome["booked"]
        return Grade(
            goal=right, checks=[Check(name="booked_at_most_once", passed=len(outcome["booked"]) <= 1)]
        )

    def baselines(self):
        # A script named after a role plays that role in `check`, `play` and `forecast`.
        return {"reference": reference, "customer": customer}


async def reference(seat):
    await seat.say("Gladly. Which day, and for how many?")
    await seat.call("book", day=seat.case.day, party=seat.case.party)
    return "Your table is booked."


async def customer(seat):
    heard = await seat.say(f"{seat.case.day}, for {seat.case.party}.")
    return "BYE" if "booked" in heard else "Is that done?"
