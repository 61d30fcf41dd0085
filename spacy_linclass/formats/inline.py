"""Inline tags, as in `Seminar at <stime>4 pm</stime>`, in and out. This is not XML: there are no
attributes and no escapes, and angle brackets that are no tags are text."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_linclass.data.faults import BROKEN_TAGS, SKIPPED, leave_out
from spacy_linclass.data.gold import set_mentions
from spacy_linclass.data.mention import Mention, trimmed
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.files import is_binary, read_texts, unread_links
from spacy_linclass.formats.html import PAGE_ENDINGS, PARAGRAPHS
from spacy_linclass.formats.mail import MAIL_ENDINGS
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Certainty, Format, Plan
from spacy_linclass.formats.source import Source

# Beyond ASCII any sign counts as a letter, since \w misses the vowels of Indic scripts.
NAME = r"(?:[A-Za-z0-9_-]|[^\x00-\x7f\s])+"
TAG = re.compile(rf"<(/?)({NAME})>")

STRUCTURE = frozenset({"sentence", "paragraph"})
"""Tags that are removed, and mark no field."""
BLOCKS = {*PARAGRAPHS, "html", "body", "div"}
HTML_TAGS = {
    *(*BLOCKS, "span", "a", "b", "i", "u", "em", "strong", "font", "code", "kbd", "sub", "sup"),
    *("li", "tr", "td", "th", "details", "summary", "center"),
}
HTML_PART = re.compile(r"(?im)^content-type:\s*text/html")


@dataclass(frozen=True)
class TaggedText:
    """A file without its tags, and the character spans that they marked."""

    name: str
    text: str
    mentions: tuple[Mention, ...]

    def to_doc(self, nlp: Language, spans_key: str | None = None) -> Doc:
        """Tokenize, and set `doc.ents` or that group. A mention that is lost is a warning."""
        return set_mentions(nlp.make_doc(self.text), self.mentions, self.name, (), spans_key)


def read_inline(
    path: str | Path, *, pattern: str = "*", encoding: str = "utf-8"
) -> list[TaggedText]:
    """Read a file, or the files of a folder or `.tar.gz` whose names match `pattern`."""
    for link in unread_links(Path(path)):
        warnings.warn(link, stacklevel=2)
    texts = dict(read_texts(Path(path), pattern, encoding))
    closed = closed_names(texts.values())
    return [parse_inline(name, markup, closed) for name, markup in texts.items()]


@dataclass(frozen=True, kw_only=True)
class InlinePlan(Plan):
    """Files or lines with inline tags."""

    def read(self, source: Source) -> Iterator[Record]:
        pieces = []
        texts = (source.texts(file, self.request.options.lines) for file in source.files)
        for origin, markup in chain.from_iterable(texts):
            if is_page(origin.file, markup) and not self.request.options.format:
                leave_out(origin, SKIPPED, "the tags are HTML's (--format inline reads them)")
            else:
                pieces.append((origin, markup))
        closed = closed_names(markup for _, markup in pieces)
        fields = self.request.options.fields
        is_checked = self.request.needs_labels and self.request.is_given("fields")
        if is_checked and (unknown := set(fields or ()) - closed):
            raise ValueError(
                f"--fields names {sorted(unknown)}, but the tags in {source.name} are "
                f"{sorted(closed - STRUCTURE)}."
            )
        for origin, markup in pieces:
            tagged = parse_inline(origin.file, markup, closed, fields, origin.line or 1)
            yield Record(origin, tagged.text, mentions=tagged.mentions)


def closed_names(texts: Iterable[str]) -> set[str]:
    """A name that is closed nowhere, as in <br>, is no tag."""
    return {name for text in texts for slash, name in TAG.findall(text) if slash}


def fields_in(markup: str) -> set[str]:
    return closed_names([markup]) - STRUCTURE


def without_tags(markup: str, fields: Collection[str]) -> str:
    """The text without the tags of these fields and of structure, if it has any of the former."""
    if not fields or fields_in(markup).isdisjoint(fields):
        return markup
    return TAG.sub(lambda tag: "" if tag[2] in fields or tag[2] in STRUCTURE else tag[0], markup)


def parse_inline(
    name: str,
    markup: str,
    tag_names: Collection[str],
    fields: Collection[str] | None = None,
    line: int = 1,
) -> TaggedText:
    """All `tag_names` are taken out. Those among the `fields` mark mentions."""
    pieces: list[str] = []
    spans: list[Mention] = []
    opened: dict[str, tuple[int, int]] = {}
    position, length = 0, 0
    for tag in TAG.finditer(markup):
        slash, label = tag.groups()
        if label not in tag_names:
            continue
        piece = markup[position : tag.start()]
        pieces.append(piece)
        position, length, line = tag.end(), length + len(piece), line + piece.count("\n")
        if label in STRUCTURE if fields is None else label not in fields:
            continue
        if not slash:
            if label in opened:
                leave_out(Origin(name, opened[label][1]), BROKEN_TAGS, f"<{label}> is not closed")
            opened[label] = length, line
        elif label in opened:
            start, start_line = opened.pop(label)
            spans.append(Mention(start, length, label, start_line))
        else:
            leave_out(Origin(name, line), BROKEN_TAGS, f"</{label}> was not opened")
    for label, (_, start_line) in opened.items():
        leave_out(Origin(name, start_line), BROKEN_TAGS, f"<{label}> is not closed")
    text = "".join(pieces) + markup[position:]
    return TaggedText(name, text, trimmed(spans, text, name))


def write_inline(doc: Doc, spans: Iterable[Span] | None = None) -> str:
    """The text of the Doc, with a pair of tags round each of the spans, or else each entity."""
    return with_tags(doc.text, map(Mention.of, doc.ents if spans is None else spans))


def with_tags(text: str, mentions: Iterable[Mention]) -> str:
    mentions = list(mentions)
    for label in (each.label for each in mentions):
        if not re.fullmatch(NAME, label) or label in STRUCTURE:
            raise ValueError(
                f"The label {label!r} cannot be a tag, whose name holds only letters, digits, "
                "_ and -, and is not sentence or paragraph. Rename it before writing."
            )
    return with_any_tags(text, mentions)


def with_any_tags(text: str, mentions: Iterable[Mention]) -> str:
    """For a reader that knows the text, and so can tell any tag from it."""
    tags = []
    for depth, span in enumerate(sorted(mentions, key=lambda x: (x.start, -x.end)), start=1):
        tags += [(span.start, depth, f"<{span.label}>"), (span.end, -depth, f"</{span.label}>")]
    pieces, position = [], 0
    for offset, _, tag in sorted(tags):
        pieces += [text[position:offset], tag]
        position = offset
    return "".join(pieces) + text[position:]


def is_page(name: str, text: str) -> bool:
    """Whether its tags are HTML's, in a file of a kind that may hold HTML."""
    may_be_html = name.lower().endswith((*PAGE_ENDINGS, *MAIL_ENDINGS)) or HTML_PART.search(text)
    return bool(may_be_html) and not BLOCKS.isdisjoint(map(str.lower, fields_in(text)))


def is_tagged(name: str, data: bytes, encoding: str) -> bool:
    """A page, a mail or Markdown may be tagged like any text, but its HTML marks no fields."""
    text = "" if is_binary(data, encoding) else data.decode(encoding, "replace")
    may_be_html = name.lower().endswith((*PAGE_ENDINGS, *MAIL_ENDINGS, ".md"))
    fields = {field.lower() for field in fields_in(text)} - (HTML_TAGS if may_be_html else set())
    return bool(fields) and not is_page(name, text)


def certainty(source: Source, request: Request) -> Certainty:
    if not request.needs_labels:
        return Certainty.NO
    if not source.is_collection:
        return Certainty.LIKELY if fields_in("".join(source.head(100_000))) else Certainty.NO
    if not any(is_tagged(x, source.read_bytes(x), source.encoding) for x in source.files):
        return Certainty.NO
    return Certainty.LIKELY if request.options.fields is None else Certainty.SURE


def detect(source: Source, request: Request) -> Plan:
    return InlinePlan(description="inline tags", request=request)


FORMATS = [
    Format(("inline",), "inline tags", certainty, detect, options=("lines",), reads_folders=True)
]
