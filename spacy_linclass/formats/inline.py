"""Inline tags, as in `Seminar at <stime>4 pm</stime>`, in and out. This is not XML: there are no
attributes and no escapes, and angle brackets that are no tags are text."""

import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_linclass.formats.files import read_texts

# Beyond ASCII any sign counts as a letter, since \w misses the vowels of Indic scripts.
NAME = r"(?:[A-Za-z0-9_-]|[^\x00-\x7f\s])+"
TAG = re.compile(rf"<(/?)({NAME})>")

STRUCTURE = frozenset({"sentence", "paragraph"})
"""Tags that are removed, and mark no field."""


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    label: str
    line: int
    """Where its opening tag stands in the file, counted from 1."""


@dataclass(frozen=True)
class TaggedText:
    """A file without its tags, and the character spans that they marked."""

    name: str
    text: str
    mentions: tuple[Mention, ...]

    def to_doc(self, nlp: Language) -> Doc:
        """Tokenize, and set `doc.ents`.

        A mention that misses token edges is a warning, and its tokens are left unknown rather than
        outside. Of mentions that overlap, the longest is kept, with a warning for the others.
        """
        doc = nlp.make_doc(self.text)
        entities: list[Span] = []
        taken: set[int] = set()
        unknown: set[int] = set()
        for mention in sorted(self.mentions, key=lambda mention: mention.start - mention.end):
            span = doc.char_span(mention.start, mention.end, mention.label, alignment_mode="expand")
            assert span is not None
            positions = range(span.start, span.end)
            if (span.start_char, span.end_char) != (mention.start, mention.end):
                self._warn(mention, f"misses the token edges of {span.text!r}")
                unknown.update(positions)
            elif not taken.isdisjoint(positions):
                self._warn(mention, "overlaps another mention that is at least as long")
            else:
                entities.append(span)
                taken.update(positions)
        doc.set_ents(entities, missing=[doc[i : i + 1] for i in unknown - taken])
        return doc

    def _warn(self, mention: Mention, problem: str) -> None:
        text = self.text[mention.start : mention.end]
        _warn(self.name, mention.line, f"the {mention.label} {text!r} {problem}, and is left out")


def read_inline(
    path: str | Path, *, pattern: str = "*", encoding: str = "utf-8"
) -> list[TaggedText]:
    """Read a file, or the files of a folder or `.tar.gz` whose names match `pattern`."""
    texts = read_texts(Path(path), pattern, encoding)
    closed = {name for text in texts.values() for slash, name in TAG.findall(text) if slash}
    tagged = []
    for name, markup in texts.items():
        if markup.strip():
            tagged.append(parse_inline(name, markup, closed))
        else:
            _warn(name, 1, "the file is empty, and is left out")
    return tagged


def parse_inline(name: str, markup: str, tag_names: Collection[str]) -> TaggedText:
    pieces: list[str] = []
    spans: list[Mention] = []
    opened: dict[str, tuple[int, int]] = {}
    position, length, line = 0, 0, 1
    for tag in TAG.finditer(markup):
        slash, label = tag.groups()
        if label not in tag_names:
            continue
        piece = markup[position : tag.start()]
        pieces.append(piece)
        position, length, line = tag.end(), length + len(piece), line + piece.count("\n")
        if label in STRUCTURE:
            continue
        if not slash:
            if label in opened:
                _warn(name, opened[label][1], f"<{label}> is not closed, and is left out")
            opened[label] = length, line
        elif label in opened:
            start, start_line = opened.pop(label)
            spans.append(Mention(start, length, label, start_line))
        else:
            _warn(name, line, f"</{label}> was not opened, and is left out")
    for label, (_, start_line) in opened.items():
        _warn(name, start_line, f"<{label}> is not closed, and is left out")

    text = "".join(pieces) + markup[position:]
    mentions = []
    for span in sorted(spans, key=lambda span: span.start):
        content = text[span.start : span.end]
        if content.strip():
            start = span.end - len(content.lstrip())
            mentions.append(Mention(start, start + len(content.strip()), span.label, span.line))
        else:
            _warn(name, span.line, f"<{span.label}> holds no text, and is left out")
    return TaggedText(name, text, tuple(mentions))


def write_inline(doc: Doc) -> str:
    """The text of the Doc, with a pair of tags round each entity."""
    text, pieces, position = doc.text, [], 0
    for entity in doc.ents:
        label, start, end = entity.label_, entity.start_char, entity.end_char
        if not re.fullmatch(NAME, label) or label in STRUCTURE:
            raise ValueError(
                f"The label {label!r} cannot be a tag, whose name holds only letters, digits, "
                "_ and -, and is not sentence or paragraph. Rename it before writing."
            )
        pieces += [text[position:start], f"<{label}>", text[start:end], f"</{label}>"]
        position = end
    return "".join(pieces) + text[position:]


def _warn(name: str, line: int, problem: str) -> None:
    warnings.warn(f"{name}, line {line}: {problem}.", stacklevel=3)
