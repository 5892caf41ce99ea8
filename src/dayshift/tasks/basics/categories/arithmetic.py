"""A word problem of several steps, with its working shown."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from dayshift.tasks.basics import rubric, wording
from dayshift.tasks.basics.question import Draw, Outcome, Question, by_name, check
from dayshift.tasks.grade import Check

WORD_LIMIT = 100
OPERATION = r"[+×*/÷=−]|\b(?:x|times|plus|minus|less|add|subtract|multipl|divid|gives|makes)"


@dataclass(frozen=True)
class Sum:
    problem: str
    working: str
    figure: float
    hasty: float


def voucher_and_tax(draw: Draw) -> Sum:
    count, price = draw.chance.randint(6, 19), 5 * draw.chance.randint(9, 39)
    voucher, tax = 5 * draw.chance.randint(5, 15), draw.chance.choice([6, 7, 8, 9])
    goods = count * price * 4 // 5
    taxed, delivery = goods - voucher, draw.chance.randint(21, 49)
    figure = round(taxed * (1 + tax / 100) + delivery, 2)
    return Sum(
        f"We are buying {count} chairs listed at ${price} each, at 20% off. A ${voucher} voucher then comes "
        f"off before {tax}% sales tax. Delivery is ${delivery} and is not taxed. What do we pay, in dollars?",
        f"The chairs come to {goods}, or {taxed} after the voucher. Add {tax}% tax, then the delivery.",
        figure,
        hasty=round((taxed + delivery) * (1 + tax / 100), 2),
    )


def whole_boxes(draw: Draw) -> Sum:
    guests, each = 10 * draw.chance.randint(9, 30) + 1, draw.chance.choice([3, 5])
    in_stock, box, price = 2 * draw.chance.randint(10, 40), draw.chance.choice([24, 36, 48]), 17
    short = guests * each - in_stock
    boxes = math.ceil(short / box)
    return Sum(
        f"Each of {guests} delegates gets {each} pens. We have {in_stock} pens in the cupboard. Pens come in "
        f"boxes of {box} at ${price} a box. What is the least that we can spend, in dollars?",
        f"We are {short} pens short, which takes {boxes} boxes at {price} each.",
        boxes * price,
        hasty=(boxes - 1) * price,
    )


def price_before_changes(draw: Draw) -> Sum:
    before = 20 * draw.chance.randint(12, 90)
    rise, cut = draw.chance.choice([15, 25, 35]), draw.chance.choice([10, 20, 30])
    risen = before * (100 + rise) // 100
    now = risen * (100 - cut) / 100
    return Sum(
        f"Our monthly storage bill went up {rise}% in spring, and then down {cut}% in autumn. It is now "
        f"${now:.2f}. What was it before the spring, in dollars?",
        f"Undoing the cut gives {now:.2f} / {1 - cut / 100:.2f} = {risen}. Divide that by 1.{rise}.",
        before,
        hasty=round(now / (1 + (rise - cut) / 100), 2),
    )


def overtime_pay(draw: Draw) -> Sum:
    rate, days = 2 * draw.chance.randint(9, 19), draw.chance.choice([5, 6])
    start, end = draw.chance.choice([6, 7, 8]), draw.chance.choice([18, 19])
    hours = days * (end - start - 1)
    return Sum(
        f"{draw.names.person().first} worked {days} days last week, from {start}:15 to {end}:00 with an "
        f"unpaid break of 45 minutes each day. Pay is ${rate} an hour, and one and a half times that "
        "for hours past 40 in a week. What is the gross pay for the week, in dollars?",
        f"That is {hours} paid hours: 40 at {rate} and {hours - 40} at {rate * 3 // 2}.",
        40 * rate + (hours - 40) * rate * 3 // 2,
        hasty=hours * rate,
    )


class Arithmetic(Question):
    essentials = ("right_figure",)
    extras = ("shows_working", "answer_line", "within_length")

    figure: float

    @classmethod
    def scenarios(cls) -> Mapping[str, Any]:
        return by_name(voucher_and_tax, whole_boxes, price_before_changes, overtime_pay)

    @classmethod
    def draw(cls, draw: Draw) -> Self:
        problem: Sum = draw.scenario(draw)
        answer = f"{problem.working}\nAnswer: {problem.figure}"
        return cls(
            **draw.identity,
            prompt=f"{problem.problem}\n\nShow the calculation with its figures, in at most {WORD_LIMIT} "
            f"words in all. {rubric.END_WITH_ANSWER}",
            figure=problem.figure,
            model_answer=answer,
            slips={
                "right_figure": f"{problem.working}\nAnswer: {problem.hasty}",
                "shows_working": f"I worked it out with care.\nAnswer: {problem.figure}",
                "answer_line": f"{problem.working}\nIt comes to {problem.figure}.",
                "within_length": rubric.padded(answer, WORD_LIMIT),
            },
        )

    def mark(self, outcome: Outcome) -> list[Check]:
        reply = outcome.reply
        used = set(wording.figures(wording.in_digits(reply))) - {rubric.settled_figure(reply), 1}
        derived = used - set(wording.figures(self.prompt))
        worked = len(used) > 1 and (derived or re.search(OPERATION, reply, re.I))
        return [
            rubric.right_figure(reply, self.figure),
            check("shows_working", worked, "no calculation is shown"),
            rubric.answer_line(reply),
            rubric.within_length(reply, WORD_LIMIT),
        ]
