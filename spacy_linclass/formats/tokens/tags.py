"""Tokens with a tag each, in any scheme, to a text with entities."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from spacy.util import get_words_and_spaces

from spacy_linclass.data.categories import clean_label
from spacy_linclass.data.faults import BROKEN_TAGS, warn
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record

Scheme = re.Pattern[str]
LETTER_FIRST = re.compile(r"(?P<letter>[BIESLUWM])[-_](?P<label>.+)")
LETTER_LAST = re.compile(r"(?P<label>.+)[-_](?P<letter>[BIESLU])")
LETTER_ALONE = re.compile(r"(?P<letter>[BIESLU])(?P<label>)")
SCHEMES = (LETTER_FIRST, LETTER_LAST, LETTER_ALONE)
IN_SMALL_LETTERS = {scheme: re.compile(scheme.pattern, re.IGNORECASE) for scheme in SCHEMES}
NO_LETTER = re.compile(r"(?P<letter>)(?P<label>(?!-$).+)")
"""A run of one label is an entity. A dash is none: spaCy writes it for a missing tag."""
OTHER_OUTSIDE = ("_", "o", "0")
"""What may stand for O where no tag has a capital such as B."""
BETWEEN_TAGS = re.compile(r"(?i)\||[+;,#/^](?=[BIESLU]-|O$)")
"""Nested names stack their tags, as in B-ORG|B-LOC."""

BEGINS, ENDS = set("BSUW"), set("ESLUW")
UNTYPED = "ENTITY"
"""The label of a bare B or I."""

Tag = tuple[tuple[str, str], ...]
"""A letter and a label for each entity that the token is in."""


class Layer:
    """What a column's cells are, if they are taken as tags."""

    def __init__(self, cells: Counter[str]) -> None:
        self.cells, self.scheme = cells, scheme_of(cells)
        is_small = self.scheme in IN_SMALL_LETTERS.values()
        self.n_outside = self.n_lettered = cells["O"] + cells["o"] * is_small
        self.letters: set[str] = set()
        self.labels: Counter[str] = Counter()
        for cell, n in cells.items():
            if cell != "_" and (tag := parsed(cell, self.scheme)):
                self.n_lettered += n * (self.scheme is not NO_LETTER)
                self.letters.update(letter for letter, _ in tag)
                self.labels.update({label: n for _, label in tag})

    @property
    def has_signs(self) -> bool:
        return self.n_outside > 0 or not self.letters.isdisjoint("BI")

    @property
    def marks_spans(self) -> bool:
        """Whether it has both O and a tag such as B-PER, as names of categories do not."""
        has_types = bool(self.labels.keys() - {UNTYPED})
        return has_types and self.n_outside > 0 and not self.letters.isdisjoint("BI")


def is_tag(cell: str) -> bool:
    return cell == "O" or any(scheme.fullmatch(cell) for scheme in SCHEMES)


def scheme_of(cells: Counter[str]) -> Scheme:
    """The scheme that reads most tags. A bare label may resemble a tag, as E-MAIL and L do."""
    inside: Counter[str] = Counter()
    for cell, n in cells.items():
        for tag in set(BETWEEN_TAGS.split(cell)) - {"O", ""}:
            inside[tag] += n
    n_named = inside.total() - sum(inside[tag] for tag in OTHER_OUTSIDE)
    for scheme, small in IN_SMALL_LETTERS.items():
        found = [x for x in map(small.fullmatch, inside) if x and x["letter"].islower()]
        is_usual = 2 * sum(inside[x[0]] for x in found if not scheme.fullmatch(x[0])) > n_named
        if is_usual and any(x["letter"] in "bi" or len(x[0]) > 1 < len(found) for x in found):
            return small
    first, last, alone = (
        sum(n for tag, n in inside.items() if scheme.fullmatch(tag)) for scheme in SCHEMES
    )
    if alone > 0.9 * inside.total() and (inside["B"] or inside["I"]):
        return LETTER_ALONE
    if last > max(first, inside.total() / 2):
        return LETTER_LAST
    has_prefixes = any(tag[0] in "BI" and LETTER_FIRST.fullmatch(tag) for tag in inside)
    return LETTER_FIRST if has_prefixes or 2 * first >= inside.total() else NO_LETTER


def parsed(cell: str, scheme: Scheme) -> Tag | None:
    """None if the scheme cannot read it."""
    outside = ("O",) if scheme in SCHEMES else ("O", *OTHER_OUTSIDE)
    if cell in outside:
        return ()
    tag = []
    for part in (part for part in BETWEEN_TAGS.split(cell) if part not in outside):
        if not (match := scheme.fullmatch(part)):
            return None
        tag.append((match["letter"].upper(), clean_label(match["label"] or UNTYPED)))
    return tuple(tag)


def read_tag(cell: str, scheme: Scheme, origin: Origin) -> Tag | None:
    if (tag := parsed(cell, scheme)) is None:
        warn(
            origin, BROKEN_TAGS, f"{cell!r} is not a tag such as O or B-PER, so the token has none"
        )
    return tag


def tagged(
    origin: Origin, words: list[str], tags: Sequence[Tag | None], text: str | None
) -> Record:
    """A token without a tag is not annotated."""
    text, tokens = laid_out(words, text)
    mentions = tuple(
        Mention(tokens[first][0], tokens[last][1], label, origin.line or 0)
        for first, last, label in _entities(tags)
    )
    unknown = tuple(token for token, tag in zip(tokens, tags, strict=True) if tag is None)
    if len(unknown) == len(tokens):
        return Record(origin, text, tokens=tokens)
    return Record(origin, text, mentions=mentions, unknown=unknown, tokens=tokens)


def laid_out(words: list[str], text: str | None) -> tuple[str, tuple[Stretch, ...]]:
    """The text, and each word's place. Spaces part the words, unless `text` shows otherwise."""
    spaces = [position < len(words) for position in range(1, len(words) + 1)]
    if text and spells(text, words):
        with suppress(ValueError):
            aligned, true_spaces = get_words_and_spaces(words, text)
            spaces = true_spaces if aligned == words else spaces
    spaced = [word + " " * space for word, space in zip(words, spaces, strict=True)]
    starts = accumulate(map(len, spaced), initial=0)
    return "".join(spaced), tuple(
        (x, x + len(word)) for word, x in zip(words, starts, strict=False)
    )


def spells(text: str, words: Sequence[str]) -> bool:
    """Whether they differ only in white space."""
    return "".join(text.split()) == "".join("".join(words).split())


def _entities(tags: Iterable[Tag | None]) -> Iterator[tuple[int, int, str]]:
    """The first token, the last and the label of each, with the outer one of a stack first.

    One rule reads every scheme: an entity goes on unless a letter or the label says no.
    """
    lasts: dict[tuple[int, int, str], int] = {}
    are_open: list[tuple[int, int, str]] = []
    for position, tag in enumerate(tags):
        were_open, are_open = are_open, []
        for depth, (letter, label) in enumerate(tag or ()):
            alike = [each for each in were_open if each[2] == label and letter not in BEGINS]
            entity = min(alike, key=lambda x: x[1] != depth, default=(position, depth, label))
            were_open = [each for each in were_open if each != entity]
            lasts[entity] = position
            are_open += [entity] * (letter not in ENDS)
    return ((first, last, label) for (first, _, label), last in lasts.items())
