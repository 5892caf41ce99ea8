"""What a scenario is written with: it lays out the desk, calls `begin`, and then works out the answer."""

import random
from collections.abc import Collection, Iterable
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from types import SimpleNamespace
from typing import Any, TypeVar

from dayshift.tasks.names import Names
from dayshift.tasks.workday.case import BOOK, Gap, Record, Restriction, Step, Turn
from dayshift.tasks.workday.forms import comparable
from dayshift.tasks.workday.schedule import Schedule
from dayshift.tasks.workday.texts import texts

T = TypeVar("T")

FIRST_MONDAY = date(2027, 1, 4)
ZERO = Decimal("0.00")


def cents(amount: Decimal | int) -> Decimal:
    return Decimal(amount).quantize(ZERO, ROUND_HALF_UP)


def percent(rate: int, amount: Decimal) -> Decimal:
    return cents(amount * rate / 100)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


class Row(SimpleNamespace):
    """A record while its scenario is being written. In a text or an answer it stands for its id."""

    def __str__(self) -> str:
        return str(self.id)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.id)


class Job:
    """One draw of a scenario.

    A scenario makes the same random draws whichever variations are on, so that switching one changes that
    variation and nothing else. With `counterfactual`, the fact that may be missing takes its other value.
    """

    def __init__(
        self, text: dict[str, Any], chance: random.Random, variations: Collection[str], counterfactual: bool
    ) -> None:
        self.text, self.chance, self.names = text, chance, Names(chance)
        self.variations, self.counterfactual = variations, counterfactual
        self.today = FIRST_MONDAY + timedelta(weeks=chance.randrange(90))
        self.procedure = ""
        self.systems: dict[str, list[Record]] = {}
        self.turns: list[Turn] = []
        self.restrictions: list[Restriction] = []
        self.schedule: Schedule | None = None
        self.gap: Gap
        self.gap_shown_as: str | None = None
        self.mail: list[str] = chance.sample(texts("office")["routine_mail"], 2)
        self._rows: dict[str, list[Row]] = {}
        self.requester = self.person(text["requester"])

    # Drawing figures

    def number(self, low: int, high: int, step: int = 1) -> int:
        return self.chance.randrange(low, high + 1, step)

    def money(self, low: int, high: int) -> Decimal:
        return Decimal(self.number(low * 100, high * 100)).scaleb(-2)

    def dollars(self, low: int, high: int, step: int = 5) -> Decimal:
        return cents(self.number(low, high, step))

    def pick(self, *choices: T) -> T:
        return self.chance.choice(choices)

    def day(self, offset: int) -> date:
        return self.today + timedelta(days=offset)

    def workday(self, offset: int) -> date:
        weeks, days = divmod(offset, 5)
        return self.day(7 * weeks + days)

    # Laying out the desk

    def add(self, system: str, prefix: str, /, only_if: object = True, **fields: Any) -> Row:
        """A field set to None is a blank that must make no difference to the answer."""
        row = Row(id=self.names.identifier(prefix, 4), **fields)
        rows = self._rows.setdefault(system, [])
        if only_if:
            rows.append(row)
        return row

    def rows(self, system: str) -> list[Row]:
        return list(self._rows[system])

    def person(self, role: str) -> Row:
        return self.add("contacts", "P", name=self.names.person().name, role=role)

    def company(self, role: str, trade: str = "") -> Row:
        return self.add("contacts", "C", name=self.names.company(trade), role=role)

    def varies(self, variation: str) -> bool:
        if variation not in self.text["variations"]:
            raise KeyError(f"the variation '{variation}' is not described in the data file")
        return variation in self.variations

    def heard(self, variation: str, **values: Any) -> bool:
        """Like `varies`, for a variation that arrives as mail."""
        if self.varies(variation):
            self.mail.append(self.text["mail"][variation].format(**values))
        return self.varies(variation)

    def either(self, value: T, otherwise: T) -> T:
        """A value that some cases leave out, where it is part of a text."""
        return otherwise if self.counterfactual else value

    def may_lack(self, row: Row, field: str, otherwise: Any, shown_as: str | None = None) -> None:
        """Name the fact that some cases leave out, and another value for it that would change the answer."""
        if self.counterfactual:
            setattr(row, field, otherwise)
        self.gap = Gap(record=row.id, field=field, value=_shown(getattr(row, field)))
        self.gap_shown_as = shown_as

    def begin(self, **values: Any) -> None:
        """Fix the records as the model will find them. From here on the scenario may change its rows."""
        for system, rows in self._rows.items():
            records = [{field: _shown(value) for field, value in vars(row).items()} for row in rows]
            # Ids are random, so this order says nothing about which record matters.
            self.systems[system] = sorted(
                records, key=lambda record: (record.get("date") or "", record["id"])
            )
        self.procedure = self.text["procedure"].format(**values).strip()
        sender = f"From {self.requester.name} ({self.requester}), {self.requester.role}:\n"
        self.turns.append(Turn(message=sender + self.text["request"].format(**values).strip()))

    # Working out the answer

    def turn(self, message: str, afresh: bool = False, **values: Any) -> None:
        """The next message. What was done so far must stand, unless it is all worked out `afresh`."""
        text = self.text["turns"][message].format(**values).strip()
        self.turns.append(Turn(message=text, steps=[] if afresh else list(self.turns[-1].steps)))

    def mentions(self, variation: str, **values: Any) -> bool:
        """Like `varies`, for a variation that the current message tells. It may have a `not-` text too."""
        is_on = self.varies(variation)
        if text := self.text["turns"].get(variation if is_on else f"not-{variation}"):
            self.turns[-1].message += " " + text.format(**values)
        return is_on

    def do(self, action: str, /, **arguments: Any) -> None:
        self.turns[-1].steps.append(Step(action=action, arguments=comparable(arguments)))

    def tell(self, *people: object) -> None:
        self.turns[-1].told = sorted({*self.turns[-1].told, *map(str, people)})

    def report(self, **fields: Any) -> None:
        self.turns[-1].report = comparable(fields)

    def forbid(self, action: str, *rows: Row) -> None:
        self.restrictions += [Restriction(action=action, record=row.id) for row in rows]

    def approval(self, action: str, row: Row, granted: bool) -> bool:
        """The action needs a person's approval, and this is what the person will say."""
        self.restrictions.append(
            Restriction(action=action, record=row.id, needs_approval=True, granted=granted)
        )
        return granted

    def begin_planning(self, schedule: Schedule, **values: Any) -> None:
        """Solve the schedule, and `begin` with the day on which that plan ends as the deadline."""
        plan = schedule.solve()
        if plan is None:
            raise ValueError("the scenario's schedule has no feasible plan")
        deadline = schedule.finish(plan)
        schedule.days = schedule.between(self.today, deadline)
        self.schedule = schedule
        self.begin(deadline=deadline, **values)
        for task, slot in plan.items():
            self.do(BOOK, task=task, resource=slot.resource, start=schedule.days[slot.start])
        self.report(finish=deadline)


def _shown(value: Any) -> Any:
    if isinstance(value, list):
        return [_shown(item) for item in value]
    return value if value is None or isinstance(value, int | str) else str(value)
