"""Tokens with a tag each, in any scheme, to a text with entities."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

from spacy.tokens import Doc
from spacy.util import get_words_and_spaces

from spacy_linclass.data.categories import clean_label
from spacy_linclass.data.faults import BROKEN_TAGS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.source import Source

LETTER_FIRST = re.compile(r"(?P<letter>[BIESLUWM])[-_](?P<label>.+)")
LETTER_LAST = re.compile(r"(?P<label>.+)[-_](?P<letter>[BIESLU])")
LETTER_ALONE = re.compile(r"(?P<letter>[BIESLU])(?P<label>)")
SCHEMES = (LETTER_FIRST, LETTER_LAST, LETTER_ALONE)
SMALL_LETTER = re.compile(r"(?P<letter>[bi])-(?P<label>.+)")
NO_LETTER = re.compile(r"(?P<letter>)(?P<label>(?!-$).+)")
"""A run of one label is an entity. A dash is none: spaCy writes it for a missing tag."""
OTHER_OUTSIDE = ("_", "o", "0")
"""What may stand for O where no tag has a capital such as B."""

BEGINS, ENDS = set("BSUW"), set("ESLUW")
UNTYPED = "ENTITY"
"""The label of a bare B or I."""

Tag = tuple[str, str]
"""A letter and a label, or two empty strings outside entities."""


def record_of_tokens(
    origin: Origin,
    source: Source,
    words: Sequence[str],
    tags: Sequence[str],
    text: str | None = None,
) -> Record:
    """There must be a tag for each word. Empty words are dropped, and an empty tag is unknown."""
    scheme = scheme_of(tags)
    pairs = [(word, tag) for word, tag in zip(words, tags, strict=True) if word.strip()]
    parsed = [parse_tag(tag, scheme, origin) for _, tag in pairs]
    return record_of_parsed(origin, source, [word for word, _ in pairs], parsed, text)


def is_tag(cell: str) -> bool:
    return cell == "O" or any(scheme.fullmatch(cell) for scheme in SCHEMES)


def split_tags(text: str) -> list[str]:
    """Split a sentence's tags in one string, such as `B-PER O O` or `B-PER,O,O`."""
    return text.replace(",", " ").split()


def are_sentence_tags(tags: Collection[str]) -> bool:
    """Whether they mark entities, and are not the names of categories."""
    has_spans = any(tag[:2] in ("B-", "I-") for tag in tags)
    return "O" in tags and has_spans and all(t == "O" or LETTER_FIRST.fullmatch(t) for t in tags)


def scheme_of(tags: Iterable[str]) -> re.Pattern[str]:
    """The scheme that reads most tags. A bare label may resemble a tag, as E-MAIL and L do."""
    inside = Counter(tag for tag in tags if tag not in ("O", ""))
    first, last, alone = (
        sum(n for tag, n in inside.items() if scheme.fullmatch(tag)) for scheme in SCHEMES
    )
    if alone > 0.9 * inside.total() and (inside["B"] or inside["I"]):
        return LETTER_ALONE
    if last > max(first, inside.total() / 2):
        return LETTER_LAST
    named = inside.keys() - set(OTHER_OUTSIDE)
    if named and all(map(SMALL_LETTER.fullmatch, named)):
        return SMALL_LETTER
    has_prefixes = any(tag[0] in "BI" and LETTER_FIRST.fullmatch(tag) for tag in inside)
    return LETTER_FIRST if has_prefixes or 2 * first >= inside.total() else NO_LETTER


def parse_tag(tag: str, scheme: re.Pattern[str], origin: Origin) -> Tag | None:
    """None, with a warning, for a tag that the scheme cannot read."""
    if tag == "O" or (tag in OTHER_OUTSIDE and scheme not in SCHEMES):
        return "", ""
    if match := scheme.fullmatch(tag):
        return match["letter"].upper(), clean_label(match["label"] or UNTYPED)
    warn(origin, BROKEN_TAGS, f"{tag!r} is not a tag such as O or B-PER, so the token has none")
    return None


def record_of_parsed(
    origin: Origin, source: Source, words: list[str], tags: Iterable[Tag | None], text: str | None
) -> Record:
    """Words are parted by spaces, unless `text` shows how they stood."""
    spaces = [position < len(words) for position in range(1, len(words) + 1)]
    if text and spells(text, words):
        with suppress(ValueError):
            aligned, true_spaces = get_words_and_spaces(words, text)
            spaces = true_spaces if aligned == words else spaces
    doc = Doc(source.vocab, words, spaces, ents=list(_as_iob2(tags)))  # type: ignore[arg-type]
    return Record.of_doc(origin, doc)


def spells(text: str, words: Sequence[str]) -> bool:
    """Whether they differ only in white space."""
    return "".join(text.split()) == "".join("".join(words).split())


def _as_iob2(tags: Iterable[Tag | None]) -> Iterator[str | None]:
    """One rule reads every scheme: an entity goes on unless a letter or the label says no."""
    open_label = ""
    for tag in tags:
        letter, label = tag or ("", "")
        if label:
            yield f"{'B' if letter in BEGINS or label != open_label else 'I'}-{label}"
        else:
            yield "O" if tag else None
        open_label = "" if letter in ENDS else label
