"""Which texts are copies or near copies of each other, so that no score measures a model's memory.

Near copies have the same words, whatever their numbers and signs, or are long and share most of
their pairs of words.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from operator import eq
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.fingerprints import N_SKETCH_BYTES, exact_key, fingerprint, folded_text

LEAST_AGREEMENT = 0.75
"""The share of their bytes in which the sketches of near copies agree."""
BAND = 4
"""Only sketches that share a band of so many bytes are compared, which keeps the time linear."""
FEWEST_GROUPS = 10
"""Near copies that would leave fewer groups are rows of a form, in which the numbers do count."""

Fingerprint = tuple[int, bytes]

_KNOWN: WeakKeyDictionary[Doc, Fingerprint] = WeakKeyDictionary()
"""One training asks for each several times, and a Doc's text never changes."""


def text_keys(docs: Iterable[Doc]) -> Iterator[int]:
    """The same for texts that differ at most in case and white space."""
    return map(exact_key, _texts(docs))


def copy_groups(docs: Iterable[Doc]) -> list[int]:
    """For each text, a key that it shares with its near copies.

    A text joins a group by being like its first text, so small differences make no chain.
    """
    docs, firsts, group_of = list(docs), TextSet(), dict[int, int]()
    prints = list(_fingerprints(docs))
    for key, sketch in prints:
        if key not in group_of:
            if (first := firsts.find((key, sketch))) is None:
                firsts.add((key, sketch))
            group_of[key] = key if first is None else first
    if len(firsts) < FEWEST_GROUPS:
        return list(text_keys(docs))
    return [group_of[key] for key, _ in prints]


def without_copies_of(held_out: Sequence[Doc], docs: Sequence[Doc]) -> list[Doc]:
    groups = copy_groups([*held_out, *docs])
    taken = set(groups[: len(held_out)])
    return [x for x, group in zip(docs, groups[len(held_out) :], strict=True) if group not in taken]


def copies_note(docs: Sequence[Doc]) -> str:
    """A sentence on how many there are, if there are any."""
    if not (n_copies := len(docs) - len(set(copy_groups(docs)))):
        return ""
    return (
        f"Copies or near copies of an earlier text: {n_copies:,} of {len(docs):,}. Each stays on "
        "that text's side of every split."
    )


class TextSet:
    """The fingerprints of some texts, which tell whether another is a near copy of one."""

    def __init__(self, prints: Iterable[Fingerprint] = ()) -> None:
        self.sketches = dict(prints)
        """By the text's key."""
        self._by_band: dict[tuple[int, bytes], int] | None = None

    def __len__(self) -> int:
        return len(self.sketches)

    def add(self, text: Fingerprint) -> None:
        key, sketch = text
        self.sketches[key] = sketch
        if sketch and self._by_band is not None:
            self._by_band |= {band: key for band in _bands(sketch) if band not in self._by_band}

    def find(self, text: Fingerprint) -> int | None:
        """The key of a near copy."""
        key, sketch = text
        if key in self.sketches or not sketch:
            return key if key in self.sketches else None
        if self._by_band is None:  # most models are never asked, so this is not made on loading
            self._by_band = {band: k for k, x in self.sketches.items() for band in _bands(x)}
        for other in dict.fromkeys(filter(None, map(self._by_band.get, _bands(sketch)))):
            if sum(map(eq, sketch, self.sketches[other])) >= LEAST_AGREEMENT * len(sketch):
                return other
        return None

    def holds(self, docs: Iterable[Doc]) -> list[bool]:
        """Models of format 2 know their texts by the exact keys."""
        docs = list(docs)
        return [
            bool(self) and (self.find(x) is not None or next(text_keys([doc])) in self.sketches)
            for doc, x in zip(docs, _fingerprints(docs), strict=True)
        ]

    def extended(self, docs: Iterable[Doc]) -> "TextSet":
        return TextSet(chain(self.sketches.items(), _fingerprints(docs)))


@dataclass(frozen=True)
class SeenTexts:
    """A component's training texts, the dev texts that chose its settings, and those that were
    held out only to score it."""

    training: TextSet = field(default_factory=TextSet)
    tuning: TextSet = field(default_factory=TextSet)
    scoring: TextSet = field(default_factory=TextSet)

    def extended(
        self, training: Iterable[Doc], tuning: Iterable[Doc] = (), scoring: Iterable[Doc] = ()
    ) -> "SeenTexts":
        return SeenTexts(*map(TextSet.extended, vars(self).values(), (training, tuning, scoring)))

    def have_labels(self, docs: Sequence[Doc]) -> list[bool]:
        return list(map(any, zip(*(x.holds(docs) for x in vars(self).values()), strict=True)))

    def to_dict(self) -> dict[str, bytes]:
        """For each use the keys, those that have a sketch first, and then the sketches."""
        content = {}
        for use, texts in vars(self).items():
            keys = sorted(texts.sketches, key=lambda key: (not texts.sketches[key], key))
            content[use] = np.array(keys, "<u8").tobytes()
            content[f"{use}_sketches"] = b"".join(map(texts.sketches.get, keys))
        return content

    @classmethod
    def from_dict(cls, content: Mapping[str, bytes]) -> "SeenTexts":
        def read(use: str) -> TextSet:
            keys = np.frombuffer(content.get(use, b""), "<u8").tolist()
            data, size = memoryview(content.get(f"{use}_sketches", b"")).tobytes(), N_SKETCH_BYTES
            return TextSet((key, data[i * size : (i + 1) * size]) for i, key in enumerate(keys))

        return cls(read("training"), read("tuning"), read("scoring"))


def _fingerprints(docs: Iterable[Doc]) -> Iterator[Fingerprint]:
    spelled: dict[int, str] = {}
    for doc in docs:
        if doc not in _KNOWN:
            _KNOWN[doc] = fingerprint(folded_text(doc, spelled))
        yield _KNOWN[doc]


def _texts(docs: Iterable[Doc]) -> Iterator[str]:
    return map(folded_text, docs, repeat(dict[int, str]()))


def _bands(sketch: bytes) -> Iterator[tuple[int, bytes]]:
    return ((start, sketch[start : start + BAND]) for start in range(0, len(sketch), BAND))
