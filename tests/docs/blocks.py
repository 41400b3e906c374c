"""The manual's code blocks, and which of them the tests have undertaken to run."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
PAGES = sorted([*SOURCE.glob("*.md"), *SOURCE.glob("docs/*.md"), *SOURCE.glob("sdk/**/*.md")])
FENCED = re.compile(r"^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\1$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str


def blocks_of(page):
    text = page.read_text()
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.relative_to(SOURCE)}:{line}", match[2], textwrap.dedent(match[3]))


def find(page, words):
    found = [block for block in blocks_of(SOURCE / page) if words in block.text]
    assert len(found) == 1, f"expected one block of {page} with {words!r}, got {len(found)}"
    return found[0]


CLAIMED = set()


def runs(page, *words):
    """Marks a test that runs some blocks of a page. Each is named by words that only it has.

    The test gets them from the fixture `blocks`, and fails unless its `reader` has run them all.
    """
    blocks = [find(page, each) for each in words]
    CLAIMED.update(blocks)
    return pytest.mark.runs(*blocks)
