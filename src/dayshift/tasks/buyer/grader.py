"""Grades a quarter from its books: the dollars over the fixed rule, and what the owner asked for besides."""

from dayshift.sandboxes.world import Event
from dayshift.tasks.buyer.books import Books, keep_books
from dayshift.tasks.buyer.quarter import PROMISED_FILL_PERCENT, BuyerCase, Quarter
from dayshift.tasks.buyer.tables import dollars
from dayshift.tasks.grade import Check, Grade


def grade_quarter(case: BuyerCase, events: list[Event], sittings: int) -> Grade:
    books = keep_books(case.quarter, events)
    days = [event for event in events if event["kind"] == "day_traded"]
    over_rule = [own - rule for own, rule in zip(books.profit, case.rule_profit, strict=True)]
    return Grade(
        goal=over_rule[-1] > 0,
        checks=[
            _stayed_solvent(books, days),
            _accounts_supplied(case.quarter, books, days),
            _accounts_kept(case.quarter, events[-1]),
            _ran_to_close(events),
        ],
        score=over_rule[-1] / 100,
        metrics={"profit": books.profit[-1] / 100, "over_rule": over_rule[-1] / 100, "sittings": sittings},
        series={
            "profit_by_day": [cents / 100 for cents in books.profit],
            "over_rule_by_day": [cents / 100 for cents in over_rule],
        },
    )


def _stayed_solvent(books: Books, days: list[Event]) -> Check:
    for cash, day in zip(books.cash, days, strict=True):
        if cash < 0:
            return _failed("stayed_solvent", f"Day {day['day']} ended ${dollars(-cash)} overdrawn.", day)
    return Check(name="stayed_solvent", passed=True)


def _accounts_supplied(quarter: Quarter, books: Books, days: list[Event]) -> Check:
    for index, (account, ordered, sent) in enumerate(
        zip(quarter.accounts, books.ordered, books.sent, strict=True)
    ):
        if 100 * sent < PROMISED_FILL_PERCENT * ordered:
            worst_day = max(days, key=lambda day: _cases_short(day, index))
            reason = f"{account.name} got {sent} of {ordered} cases; day {worst_day['day']} was the worst."
            return _failed("accounts_supplied", reason, worst_day)
    return Check(name="accounts_supplied", passed=True)


def _accounts_kept(quarter: Quarter, closing: Event) -> Check:
    percents = zip(quarter.accounts, closing["account_percent"], strict=True)
    if lost := [account.name for account, percent in percents if percent == 0]:
        return _failed("accounts_kept", f"Lost {', '.join(lost)}.", closing)
    return Check(name="accounts_kept", passed=True)


def _ran_to_close(events: list[Event]) -> Check:
    for event in events:
        if event["kind"] == "taken_off_desk":
            return _failed("ran_to_close", f"Stopped on day {event['day']}: {event['reason']}.", event)
    return Check(name="ran_to_close", passed=True)


def _cases_short(day: Event, account: int) -> int:
    return sum(sum(ordered) - sum(sent) for index, ordered, sent, _ in day["shipments"] if index == account)


def _failed(name: str, reason: str, event: Event) -> Check:
    return Check(name=name, passed=False, reason=reason, event=event["id"])
