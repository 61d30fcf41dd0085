"""The text that a reader of an HTML page sees."""

import codecs
import re
from collections import Counter
from html.parser import HTMLParser

from spacy_linclass.data.faults import warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.messages import quoted

PAGE_ENDINGS = (".html", ".htm", ".xhtml")
DAMAGED = "damaged mails or pages"

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
PARAGRAPHS = {*HEADINGS, "p", "pre", "blockquote", "table", "ul", "ol", "dl", "hr", "figure"}
LINES = {
    *("div", "li", "dt", "dd", "tr", "caption", "figcaption", "address", "center", "option"),
    *("main", "article", "section", "header", "footer", "nav", "aside"),
    *("form", "fieldset", "legend", "details", "summary"),
}
LINE_BREAKS = {**dict.fromkeys(LINES, 1), **dict.fromkeys(PARAGRAPHS, 2)}
CELLS = {"td", "th"}
VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr"}
ENDED_BY = {
    "p": set(LINE_BREAKS),
    "li": {"li"},
    "tr": {"tr"},
    "option": {"option"},
    **{tag: {"dt", "dd"} for tag in ("dt", "dd")},
    **{tag: {*CELLS, "tr"} for tag in CELLS},
}
"""The elements whose end tag may be left out, and the start tags that then end them."""

UNSEEN = {"title", "script", "noscript", "style", "template", "iframe", "xml"}
"""These cover the head, whose own end tag is often missing."""
HIDING_STYLE = re.compile(r";(display:none|visibility:hidden|opacity:0)(?=[;!])")
SITE_NAME = re.compile(r" [-|–—·] [^|–—·]{1,60}$")
"""As sites add it to a title."""
DECLARATION = re.compile(
    rb"""<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=[\s"']*([\w-]+)""", re.I
)

MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_LE: "utf-16", codecs.BOM_BE: "utf-16"}
SUPERSETS = {
    **{"ascii": "utf-8", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874"},
    **{"gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"},
}
"""What writers of mail and pages mean by these names."""


def page_text(data: bytes, origin: Origin) -> str:
    """The title, a blank line and the visible text. A title that repeats a heading is dropped."""
    page = _Page(decoded(data, declared_charset(data), origin), origin)
    title = " ".join(page.title.split())
    headings = {page.text.partition("\n")[0], " ".join(page.heading.split())}
    names = {title.casefold(), SITE_NAME.sub("", title).casefold()}
    repeats = any(heading.casefold() in names for heading in headings)
    return page.text if repeats else titled(title, page.text)


def visible_text(markup: str, origin: Origin) -> str:
    return _Page(markup, origin).text


def titled(title: str, body: str) -> str:
    return "\n\n".join(filter(None, [title, body]))


def declared_charset(data: bytes) -> str | None:
    """A declaration that can be read as ASCII is not in UTF-16, whatever it says."""
    match = DECLARATION.search(data)
    return match[1].decode() if match and not match[1].lower().startswith(b"utf-16") else None


def decoded(data: bytes, charset: str | None, origin: Origin) -> str:
    """With LF for line ends. Where the bytes belie their charset, a warning says what was done."""
    charset = next((name for mark, name in MARKS.items() if data.startswith(mark)), charset)
    text, codec = _best_reading(data, declared := _codec(charset or "utf-8"))
    if codec != declared and not (declared is None and data.isascii() and b"\x1b" not in data):
        problem = f"the character set {quoted(charset or 'utf-8')} is wrong or unknown"
        warn(origin, DAMAGED, f"{problem}, so the text is read as {codec}")
    text, n_lone = re.subn("[\ud800-\udfff]", "\ufffd", text)
    if n_lone or ("\ufffd" in text and "\ufffd" not in data.decode(codec, "ignore")):
        warn(origin, DAMAGED, f"some bytes are not {codec}, and are read as \ufffd")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def is_utf8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def _codec(charset: str) -> str | None:
    try:
        b"a".decode(charset, "replace")  # refuses codecs that are not for text, such as hex
        name = codecs.lookup(charset).name
    except (LookupError, ValueError):
        return None
    return SUPERSETS.get(name, name)


def _best_reading(data: bytes, declared: str | None) -> tuple[str, str]:
    """The text and its codec. Bytes beyond ASCII are hardly ever valid UTF-8 by chance."""
    if declared and data.isascii():
        return data.decode(declared, "replace"), declared
    if is_utf8(data):
        return data.decode(), "utf-8"
    if declared:
        text = data.decode(declared, "replace")
        n_beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        if declared != "utf-8" or n_beyond_ascii >= 2 * text.count("\ufffd"):
            return text, declared
    return data.decode("cp1252", "replace"), "cp1252"


def _is_hidden(tag: str, attributes: dict[str, str | None]) -> bool:
    style = "".join(f";{attributes.get('style')};".lower().split())
    return tag not in ("html", "body") and (  # a script shows those once the page has loaded
        tag in UNSEEN
        or "hidden" in attributes
        or "preheader" in (attributes.get("class") or "").split()
        or bool(HIDING_STYLE.search(style))
        or (";overflow:hidden" in style and bool(re.search(r";max-height:0(px)?[;!]", style)))
    )


class _Page(HTMLParser):
    """A page's visible text, its title and its first h1."""

    def __init__(self, markup: str, origin: Origin) -> None:
        super().__init__()
        self._open: list[tuple[str, bool]] = []  # each element, and whether it is hidden
        self._n_open: Counter[str] = Counter()
        self._pieces: list[str] = []
        self._n_breaks, self._has_space = 0, False  # what is owed before the next word
        self._title: list[str] = []
        self._heading: list[str] = []
        self._ended: set[str] = set()
        # Browsers take "<![" for a comment, where older Pythons raise. Those also take
        # quadratic time in `close`, which the last line break makes needless.
        self.feed(re.sub(r"\r\n?", "\n", markup).replace("<![", "<!-[") + "\n")
        if self.rawdata.strip() or self._n_open["title"]:
            rest = quoted(self.rawdata.strip() or "<title>")
            warn(origin, DAMAGED, f"the HTML ends inside a tag or comment, so {rest} is not read")
        self.text = "".join(self._pieces).strip("\n").rstrip()
        self.title, self.heading = "".join(self._title), "".join(self._heading)

    @property
    def _is_in_hidden(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open and tag in ENDED_BY.get(self._open[-1][0], ()):
            self._end_element()
        is_hidden = self._is_in_hidden or _is_hidden(tag, dict(attrs))
        if not is_hidden:
            self._separate(tag)
        if tag not in VOID:
            self._open.append((tag, is_hidden))
            self._n_open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if tag == "p" and not self._n_open[tag] and not self._is_in_hidden:
            self._separate(tag)  # browsers read a stray </p> as an empty paragraph
        while self._n_open[tag] and self._end_element() != tag:
            pass

    def handle_data(self, data: str) -> None:
        if self._is_in_first("title") and not self._n_open["svg"]:
            self._title.append(data)
        if self._is_in_hidden:
            return
        if self._is_in_first("h1"):
            self._heading.append(data)
        data = re.sub("[\xad\u200b\ufeff]", "", data)  # hints for line wrapping
        if self._n_open["pre"]:
            self._write(data.removeprefix("\n") if self._n_breaks else data)
        else:
            self._has_space |= data[:1].isspace()
            self._write(" ".join(data.split()))
            self._has_space |= data[-1:].isspace()

    def _is_in_first(self, tag: str) -> bool:
        return bool(self._n_open[tag]) and tag not in self._ended

    def _end_element(self) -> str:
        tag, is_hidden = self._open.pop()
        self._n_open[tag] -= 1
        self._ended.add(tag)
        if not is_hidden:
            self._separate(tag)
        return tag

    def _separate(self, tag: str) -> None:
        self._n_breaks = min(2, max(self._n_breaks + (tag == "br"), LINE_BREAKS.get(tag, 0)))
        self._has_space |= tag in CELLS

    def _write(self, text: str) -> None:
        if not text:
            return
        if self._pieces and self._n_breaks:
            self._pieces[-1] = self._pieces[-1].rstrip("\n") + "\n" * self._n_breaks
        elif self._pieces and self._has_space:
            self._pieces.append(" ")
        self._pieces.append(text)
        self._n_breaks, self._has_space = 0, False
