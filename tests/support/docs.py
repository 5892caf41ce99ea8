"""The pages of the manual, their code blocks and the commands in them."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile

from markdown_it import MarkdownIt

from tests.support.outside import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def _read(page):
    name = page.relative_to(ROOT).as_posix()
    for token in MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8")):
        if token.type in ("fence", "code_block"):
            yield Block(name, token.map[0] + 1, token.info or "sh", token.content)
        for child in token.children or ():
            if child.type == "code_inline" and child.content.startswith("dayshift "):
                yield Block(name, token.map[0] + 1, "inline", child.content)


BLOCKS = [block for page in PAGES for block in _read(page)]


def blocks(language):
    """A block that names no language is `sh`. A `dayshift` command within a sentence is `inline`."""
    return [block for block in BLOCKS if block.language == language]


def example(page, holding):
    """The one block of the page that holds this text."""
    [block] = [
        each for each in BLOCKS if each.page == page and each.language != "inline" and holding in each.text
    ]
    return block


def commands(script):
    """The words of each line, without its comment or what follows an operator such as `>>`."""
    lines = (shlex.split(line, comments=True) for line in script.replace("\\\n", " ").splitlines())
    return [
        list(takewhile(lambda word: not re.fullmatch(r"[|&>]+", word), words)) for words in lines if words
    ]
