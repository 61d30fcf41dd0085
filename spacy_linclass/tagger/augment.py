"""Variants of training documents, so that a tagger learns more than one corpus's layout.

A variant is a passage of a document, in which some mentions are swapped for others of their label
and some fields are set in markup.
"""

import random
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc

from spacy_linclass.tagger.gold import TaggedDoc

# The chance of each change: for a document, a passage, a passage, a mention, and a mention.
BODY, NO_FULL_STOP, MARKUP, MARKED_MENTION, SWAP = 0.15, 0.3, 0.5, 0.3, 0.7

MENTION_STYLES = ("**X**", "*X*", "_X_", "[X](#)", '"X"', "`X`")
FIELD_STYLES = (
    *("**X:** ", "**X**: ", "*X:* ", "_X:_ ", "__X__: ", "- X: ", "* **X:** ", "> X: ", "| X | "),
    *("## X\n", "### X:\n", "X\n", "**X**\n", "X - "),
)
LONGEST_FIELD_NAME = 3

MOST_MENTIONS = 100_000
"""That are kept for swapping, so that a stream cannot fill the memory."""

FEWEST_MENTIONS = 20

DISAGREEMENT_OF_ROLES = 1 / 3
"""Two roles that any name can take give 1/2, and kinds such as person and place about 1/10."""

SENTENCE_ENDS = frozenset(".!?。！？")

LONGEST_PASSAGE = 100
"""In tokens. A longer paragraph or sentence holds little that its document does not teach."""


@dataclass
class Draft:
    """For each token its text, whether a space follows, and whether it is annotated."""

    words: list[str] = field(default_factory=list)
    spaces: list[bool] = field(default_factory=list)
    is_known: list[bool] = field(default_factory=list)

    @classmethod
    def of(cls, tagged: TaggedDoc) -> "Draft":
        strings, (words, spaces) = tagged.doc.vocab.strings, tagged.doc.to_array([ORTH, SPACY]).T
        texts = [strings[int(word)] for word in words.tolist()]
        return cls(texts, (spaces > 0).tolist(), tagged.is_known.tolist())

    def __getitem__(self, part: slice) -> "Draft":
        return Draft(self.words[part], self.spaces[part], self.is_known[part])

    def extend(self, other: "Draft") -> None:
        self.words += other.words
        self.spaces += other.spaces
        self.is_known += other.is_known

    def pop_from(self, start: int) -> "Draft":
        tail = self[start:]
        del self.words[start:], self.spaces[start:], self.is_known[start:]
        return tail

    def write(self, style: str, content: "Draft") -> int:
        """Add a token for each sign of the style, and the content for its X. Return its start."""
        for sign in style:
            if sign == "X":
                start = len(self.words)
                self.extend(content)
            elif sign != " ":
                self.extend(Draft([sign], [False], [True]))
            self.spaces[-1] = sign == " "
        return start


def suits_variants(docs: Sequence[TaggedDoc]) -> bool:
    """Not where the labels are roles, such as buyer and seller, in texts of several sentences.

    One sentence shows a name's role, and the others only repeat the name. A passage would cut that
    tie, and so would a swap, and the variant would keep a label that nothing in it shows.
    """
    has_roles = _disagreement(docs) >= DISAGREEMENT_OF_ROLES
    return _is_varied(docs) and not (has_roles and _have_several_passages(docs))


def _disagreement(docs: Sequence[TaggedDoc]) -> float:
    """The chance that a word of a name has another label in another document. 0 if too few recur.

    A mention with a digit is no name: the words beside a time or a sum show its role each time.
    """
    uses = [
        {
            (token.lower_, label)
            for start, end, label in entities
            if not any(map(str.isdigit, doc[start:end].text))
            for token in doc[start:end]
            if token.is_alpha
        }
        for doc, entities, _, _ in docs
    ]
    with_label = Counter(use for own in uses for use in own)
    with_any = Counter(word for own in uses for word, _ in own)
    chances = []
    for own in uses:
        here = Counter(word for word, _ in own)
        for word, label in own:
            if elsewhere := with_any[word] - here[word]:
                chances.append(1 - (with_label[word, label] - 1) / elsewhere)
    return fmean(chances) if len(chances) >= FEWEST_MENTIONS else 0.0


def _have_several_passages(docs: Sequence[TaggedDoc]) -> bool:
    """Whether most of those with an entity do."""
    return fmean(len(_passages(Draft.of(x), x.entities)) > 1 for x in docs if x.entities) > 0.5


def _is_varied(docs: Sequence[TaggedDoc]) -> bool:
    """Whether there are enough different mentions for variants to teach anything."""
    mentions: set[str] = set()
    for doc, entities, _, _ in docs:
        mentions.update(doc[start:end].text for start, end, _ in entities)
        if len(mentions) >= FEWEST_MENTIONS:
            return True
    return False


class Augmenter:
    """Makes variants. It swaps in only the mentions of documents that it has been given."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._mentions: dict[str, list[Draft]] = defaultdict(list)
        self._kept: set[tuple[str, ...]] = set()

    def variants(self, docs: Sequence[TaggedDoc]) -> Iterator[TaggedDoc]:
        """One for each passage that holds an entity."""
        drafts = [(each, Draft.of(each)) for each in docs if each.entities]
        for each, draft in drafts:
            for start, end, label in each.entities:
                key = label, *draft.words[start:end]
                if key not in self._kept and len(self._kept) < MOST_MENTIONS:
                    self._kept.add(key)
                    self._mentions[label].append(draft[start:end])
        for each, draft in drafts:
            parts = _passages(draft, each.entities)
            parts += [_body(draft, each.entities)] if self._happens(BODY) else []
            for part in parts:
                first, stop = (bisect_left(each.entities, (i,)) for i in (part.start, part.stop))
                if entities := [e for e in each.entities[first:stop] if e[1] <= part.stop]:
                    variant, moved = self._variant(draft, part, entities)
                    doc = Doc(each.doc.vocab, variant.words, variant.spaces)
                    yield TaggedDoc(doc, moved, np.array(variant.is_known))

    def _variant(
        self, draft: Draft, part: range, entities: Sequence[tuple[int, int, str]]
    ) -> tuple[Draft, list[tuple[int, int, str]]]:
        choice, result, moved = self._random.choice, Draft(), list[tuple[int, int, str]]()
        field_style = self._happens(MARKUP) and choice(FIELD_STYLES)
        position = part.start
        for start, end, label in entities:
            result.extend(draft[position:start])
            if field_style and (name := _pop_field_name(result, moved[-1][1] if moved else 0)):
                result.write(field_style, name)
            mention = draft[start:end]
            if self._happens(SWAP):
                mention = choice(self._mentions[label] or [mention])
            is_marked = field_style and self._happens(MARKED_MENTION)
            first = result.write(choice(MENTION_STYLES) if is_marked else "X", mention)
            moved.append((first, first + len(mention.words), label))
            result.spaces[-1], position = draft.spaces[end - 1], end
        loses_stop = draft.words[part[-1]] in SENTENCE_ENDS and self._happens(NO_FULL_STOP)
        result.extend(draft[position : part.stop - loses_stop])
        result.spaces[-1] = False
        return result, moved

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance


def _pop_field_name(draft: Draft, earliest: int) -> Draft | None:
    """If the draft ends in a line such as `Place:`, remove that and return its words."""
    words = draft.words
    first = colon = len(words) - 1 - (bool(words) and not words[-1].strip(" \t"))
    while first > earliest and words[first - 1].isalpha():
        first -= 1
    is_name = 0 < colon - first <= LONGEST_FIELD_NAME and words[colon] == ":"
    if is_name and (first == 0 or "\n" in words[first - 1]):
        return draft.pop_from(first)[: colon - first]
    return None


def _passages(draft: Draft, entities: Sequence[tuple[int, int, str]]) -> list[range]:
    """The paragraphs and the sentences. No cut falls inside an entity."""
    words, inside = draft.words, _inside(entities)
    paragraphs = {0, len(words), *_paragraph_starts(words)} - inside
    stops = {i + 1 for i, word in enumerate(words) if word in SENTENCE_ENDS and _is_stop(draft, i)}
    cuts = (*pairwise(sorted(paragraphs)), *pairwise(sorted(paragraphs | (stops - inside))))
    parts = dict.fromkeys(_trimmed(words, start, stop) for start, stop in cuts)
    return [part for part in parts if len(part) <= LONGEST_PASSAGE]


def _body(draft: Draft, entities: Sequence[tuple[int, int, str]]) -> range:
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
