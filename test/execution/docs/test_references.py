"""Usage: references.py [PAGE]...  Checks that excerpts and links are what they refer to."""

import pathlib
import re
import sys

from pages import ROOT, code_blocks, every_page, prose

TUTORIAL = "adding-a-dialect.md"


def without_indentation(text):
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())


def check_excerpts(page):
    for block in code_blocks(page):
        if block.source:
            source = (ROOT / block.source).read_text()
            if without_indentation(block.text) not in without_indentation(source):
                yield f"{block.place}: this code is not in {block.source}"
        elif page.name == TUTORIAL and block.language not in ("sh", "text"):
            yield f"{block.place}: the tutorial's code must name its file"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def check_links(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{page}: there is no file {path}"
        elif anchor and anchor not in anchors(target):
            yield f"{page}: {target.name} has no heading {anchor}"


def check_listed(page):
    if page.parent == ROOT / "docs" and f"(docs/{page.name})" not in prose(ROOT / "README.md"):
        yield f"{page}: the README does not link to it"


pages = [pathlib.Path(name) for name in sys.argv[1:]] or every_page()
checks = check_excerpts, check_links, check_listed
sys.exit("\n".join(fault for page in pages for check in checks for fault in check(page)) or None)
