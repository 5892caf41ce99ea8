"""What scripted buyers share, and the two ways to play one: in a model's seat, or straight on the desk."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Protocol

from dayshift.providers.scripted import Script, Seat
from dayshift.sandboxes.world import World
from dayshift.tasks.baselines import ToolCall
from dayshift.tasks.buyer.briefing import handbook
from dayshift.tasks.buyer.desk import Desk, Price, Purchase, Standing
from dayshift.tasks.buyer.quarter import Quarter
from dayshift.tasks.buyer.tables import Tables, read_tables
from dayshift.tasks.buyer.world import Wholesaler

DAYS_BETWEEN_SITTINGS = 3


class Buyer(Protocol):
    """A buyer for one quarter. It is given only the tables in the text that a model would be given."""

    def questions(self, day: int) -> list[ToolCall]: ...

    def decide(self, day: int, seen: Tables) -> list[ToolCall]:
        """The sitting's actions, ending with `close_desk`."""
        ...


@dataclass(frozen=True)
class Quote:
    supplier: str
    price: float
    keeps: int
    minimum: int


def read_quotes(seen: Tables) -> dict[str, list[Quote]]:
    """By line, the cheapest first."""
    quotes = {}
    for row in seen["Price list"]:
        offers = []
        for terms in seen["Supplier terms"]:
            price, _, keeps = row[terms["supplier"]].partition("/")
            if keeps:
                offers.append(Quote(terms["supplier"], float(price), int(keeps), int(terms["minimum"])))
        quotes[row["line"]] = sorted(offers, key=lambda quote: quote.price)
    return quotes


def read_account_cases(seen: Tables) -> dict[str, float]:
    """By line, the cases that accounts usually take on an average day."""
    per_day = {row["line"]: 0.0 for row in seen["Range"]}
    for contract in seen["Contracts"]:
        for item in contract["usual_order"].split(", "):
            cases, line, *_ = item.split()
            per_day[line] += int(cases) * len(contract["weekdays"].split()) / 7
    return per_day


def cheapest_suitable(
    quotes: list[Quote], per_day: float, least_keeps: int, shun: Collection[str] = ()
) -> Quote:
    """The cheapest whose lots keep long enough, and whose smallest lot would sell in time."""
    allowed = [quote for quote in quotes if quote.supplier not in shun] or quotes
    for quote in allowed:
        if quote.keeps >= least_keeps and quote.minimum <= per_day * (quote.keeps - 1):
            return quote
    return min(allowed, key=lambda quote: quote.minimum)


def standing_order(line: str, quote: Quote, per_day: float, spare: float) -> Standing:
    return Standing(line=line, supplier=quote.supplier, per_day=round(per_day, 1), spare=round(spare))


def set_prices(prices: dict[str, float]) -> ToolCall:
    return "set_prices", {
        "prices": [Price(line=line, price=round(price, 2)) for line, price in prices.items()]
    }


def place_order(supplier: str, cases: int, lines: Collection[str]) -> ToolCall:
    return "order", {"purchases": [Purchase(line=line, supplier=supplier, cases=cases) for line in lines]}


def read_day(briefing: Tables) -> int:
    return int(briefing["This morning"][0]["day"])


def in_seat(hire: Callable[[Seat], Buyer]) -> Script:
    """A script that plays through the provider interface, as a model does."""

    async def script(seat: Seat) -> None:
        buyer, terms = hire(seat), read_tables(seat.system)
        while True:
            seen = terms | read_tables(seat.prompt)
            day = read_day(seen)
            if questions := buyer.questions(day):
                seen |= read_tables("\n\n".join(await seat.call_all(*questions)))
            await seat.call_all(*buyer.decide(day, seen))

    return script


def simulate(quarter: Quarter, buyer: Buyer) -> Wholesaler:
    """Play a quarter to its close with no episode, for tuning and searches. The result is the same."""
    firm = Wholesaler(quarter, World(quarter.opens))
    desk, terms = Desk(firm), read_tables(handbook(quarter))
    while not firm.closed:
        answers = [getattr(desk, tool)(**arguments) for tool, arguments in buyer.questions(firm.day)]
        seen = terms | read_tables("\n\n".join([desk.briefing(), *answers]))
        for tool, arguments in buyer.decide(firm.day, seen):
            getattr(desk, tool)(**arguments)
        desk.leave()
    return firm


def profit(quarter: Quarter, buyer: Buyer) -> float:
    """In dollars."""
    return simulate(quarter, buyer).past[-1].profit_to_date / 100
