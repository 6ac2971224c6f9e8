"""Checks that the README lists every page, and that links lead somewhere."""

import re
import sys
from pathlib import Path

readme, *pages = map(Path, sys.argv[1:])


def prose(page):
    text = page.read_text(encoding="utf-8")
    return re.sub(r"^ *```.*?^ *```", "", text, flags=re.M | re.S)


def anchors(page):
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.M)]


faults = [f"{readme.name} does not list {page.name}" for page in pages
          if f"](docs/{page.name}) |" not in prose(readme)]
for page in (readme, *pages):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for name, anchor in re.findall(r"\]\(([^:#)]*)(?:#([^)]*))?\)", text):
        target = page.parent / name if name else page
        if not target.exists() or anchor and anchor not in anchors(target):
            faults.append(f"{page.name}: nothing is at {name}#{anchor}")
sys.exit("\n".join(faults) or None)
