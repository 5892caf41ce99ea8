"""A short summary of a notice that leaves some things open, and must leave them open too."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Self

from dayshift.tasks.basics import rubric, wording
from dayshift.tasks.basics.question import Draw, Outcome, Question, check, texts
from dayshift.tasks.grade import Check

WORD_LIMIT = 50
MONTHS = ("January", "February", "March", "April", "June", "September", "October", "November")
STEM_LETTERS = 4


class Summary(Question):
    essentials = ("keeps_figures",)
    extras = ("adds_nothing", "within_length")
    goal_needs_extras = True

    source: str
    kept: list[int]
    paraphrases: str
    contradictions: str

    @classmethod
    def scenarios(cls) -> Mapping[str, Any]:
        return dict(texts("summary")["scenarios"])

    @classmethod
    def draw(cls, draw: Draw) -> Self:
        text, chance = draw.scenario, draw.chance
        first, second = chance.randint(*text["first"]), chance.randint(*text["second"])
        facts = {
            "company": draw.names.company(),
            "person": draw.names.person().name,
            "place": draw.names.place(),
            "date": f"{chance.choice(MONTHS)} {chance.randint(2, 20)}",
            "first": first,
            "second": f"{second:,}",
        }
        source, summary = text["source"].format(**facts), text["summary"].format(**facts)
        return cls(
            **draw.identity,
            prompt=f"Summarise this in at most {WORD_LIMIT} words, including {text['keep']}. "
            f"Stay close to its own wording, and reply with the summary alone.\n\n{source}",
            source=source,
            kept=[first, second],
            paraphrases=text["paraphrases"],
            contradictions=text["contradictions"],
            model_answer=summary,
            slips={
                "keeps_figures": text["summary"].format(**facts | {"first": "some"}),
                "adds_nothing": f"{summary} Regulators have opened an inquiry.",
                "within_length": rubric.padded(summary, WORD_LIMIT),
            },
        )

    def mark(self, outcome: Outcome) -> list[Check]:
        reply = wording.in_digits(wording.plain(outcome.reply))
        missing = [kept for kept in self.kept if kept not in wording.figures(reply)]
        addition = next(self._additions(reply), None)
        length = rubric.within_length(outcome.reply, WORD_LIMIT)
        copied = not length.passed and wording.is_copied(outcome.reply, self.source)
        gap = "copies the source, and is no summary" if copied else f"leaves out {missing}"
        return [
            check("keeps_figures", not missing and not copied, gap),
            check("adds_nothing", not addition, f"the source does not say '{addition}'"),
            length,
        ]

    def _additions(self, reply: str) -> Iterator[str]:
        source = wording.in_digits(wording.plain(self.source))
        stated = {0, 1, *wording.figures(source)}
        yield from (str(figure) for figure in wording.figures(reply) if figure not in stated)
        yield from _swapped_units(source, reply)
        if contradiction := wording.asserted(reply, rf"\b(?:{self.contradictions})"):
            yield contradiction
        common = set(_stems(texts("summary")["common_words"]))
        known = common | set(_stems(f"{source} {self.paraphrases}"))
        for name in re.findall(r"(?<=[a-z,] )[A-Z][a-z]{3,}", reply):
            if not known.issuperset(_stems(name)):
                yield name
        for clause in wording.clauses(re.sub(r"\b(?:and|after|due to|with|by|to)\b", ";", reply)):
            stems = [stem for stem in _stems(clause) if stem not in common]
            new = [stem for stem in stems if stem not in known]
            if len(new) > 1 and 2 * len(new) >= len(stems):
                yield clause.strip()


def _stems(text: str) -> list[str]:
    """The starts of the longer words, so that "recalls" counts as "recalling"."""
    words = re.findall(r"\b[a-z]{3,}\b(?!'t)", text.lower())
    return [word[:STEM_LETTERS] for word in words if len(word) >= STEM_LETTERS]


def _swapped_units(source: str, reply: str) -> Iterator[str]:
    """Figures that count something that another figure counts in the source."""
    counted = re.compile(r"(\d\d+)[ -]([a-z]{4})")
    figure_of = {unit: figure for figure, unit in counted.findall(_ungrouped(source))}
    for figure, unit in counted.findall(_ungrouped(reply)):
        if figure_of.get(unit, figure) != figure:
            yield f"{figure} {unit}…"


def _ungrouped(text: str) -> str:
    return re.sub(r"(?<=\d),(?=\d)", "", text)
