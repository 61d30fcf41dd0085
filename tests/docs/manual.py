"""The manual's pages, and their sections and tables."""

import re

from tests.toy import ROOT

PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
"""By their paths from the root."""

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def sections(page):
    """The text from each heading to the next, without blocks of code, by the heading."""
    parts = re.split(r"^#+ (.*)", BLOCK.sub("", PAGES[page]), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def links(page, text):
    """Where the links in this part of a page lead: a path from the root, and a heading or None."""
    for file, name in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = ((ROOT / page).parent / file).resolve() if file else ROOT / page
        target = path.relative_to(ROOT).as_posix()
        assert path.exists(), f"{page} links to {file}, which does not exist"
        headings = {anchor(heading): heading for heading in sections(target)} if name else {}
        assert not name or name in headings, f"{page} links to #{name}, which {target} lacks"
        yield target, headings.get(name)


def code(text):
    """What stands in backticks."""
    return [" ".join(each.split()) for each in re.findall(r"`([^`]+)`", text)]


def rows(text, title):
    """The cells of each row, in the tables whose first column has this title."""
    tables = re.findall(rf"^\| {title} \|.*\n.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    lines = "".join(tables).splitlines()
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines]


def entries(text, title):
    """What the first column of those tables lists."""
    return [each for row in rows(text, title) for each in code(row[0])]
