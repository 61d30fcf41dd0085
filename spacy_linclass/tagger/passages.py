"""The parts of a document that can stand alone: its paragraphs, its sentences and its body."""

from collections.abc import Sequence
from itertools import pairwise

from spacy_linclass.tagger.draft import Draft

SENTENCE_ENDS = frozenset(".!?。！？")

LONGEST = 100
"""In tokens. A longer paragraph or sentence holds little that its document does not teach."""


def passages(draft: Draft, entities: Sequence[tuple[int, int, str]]) -> list[range]:
    """The paragraphs and the sentences. No cut falls inside an entity."""
    words, inside = draft.words, _inside(entities)
    paragraphs = {0, len(words), *_paragraph_starts(words)} - inside
    stops = {i + 1 for i, word in enumerate(words) if word in SENTENCE_ENDS and _is_stop(draft, i)}
    cuts = (*pairwise(sorted(paragraphs)), *pairwise(sorted(paragraphs | (stops - inside))))
    parts = dict.fromkeys(_trimmed(words, start, stop) for start, stop in cuts)
    return [part for part in parts if len(part) <= LONGEST]


def body(draft: Draft, entities: Sequence[tuple[int, int, str]]) -> range:
    """All but the first paragraph, which in a message or a page is the header."""
    n = len(draft.words)
    return _trimmed(
        draft.words, min(_paragraph_starts(draft.words) - _inside(entities), default=n), n
    )


def _inside(entities: Sequence[tuple[int, int, str]]) -> set[int]:
    return {i for start, end, _ in entities for i in range(start + 1, end)}


def _paragraph_starts(words: Sequence[str]) -> set[int]:
    return {i + 1 for i, word in enumerate(words) if "\n" in word and word.count("\n") > 1}


def _is_stop(draft: Draft, i: int) -> bool:
    """Not the dot of an initial, nor one that a word in lower case follows."""
    if not 0 < i < len(draft.words) - 1:
        return False
    before, _, after = draft.words[i - 1 : i + 2]
    return len(before) > 1 and (after.isspace() or (draft.spaces[i] and after[0].isupper()))


def _trimmed(words: Sequence[str], start: int, stop: int) -> range:
    while start < stop and words[start].isspace():
        start += 1
    while start < stop and words[stop - 1].isspace():
        stop -= 1
    return range(start, stop)
