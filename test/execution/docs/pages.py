"""Reads the pages of the manual."""

import dataclasses
import pathlib
import re

ROOT = pathlib.Path(__file__).resolve().parents[3]
FENCE = re.compile(r"^(?:<!-- (\S+) -->\n)?```(\S*)\n(.*?)^```$", re.M | re.S)


@dataclasses.dataclass
class Block:
    place: str
    language: str
    text: str
    # The file that a comment above the block names as its source.
    source: str | None


def every_page():
    others = "README.md", "CONTRIBUTING.md", "examples/README.md"
    return [ROOT / name for name in others] + sorted(ROOT.glob("docs/*.md"))


def code_blocks(page):
    text = page.read_text()
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page}:{line}", match[2], match[3], match[1])


def prose(page):
    return FENCE.sub("", page.read_text())
