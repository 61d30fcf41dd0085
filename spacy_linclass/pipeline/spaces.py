"""No-break spaces and their kin, which the tagger reads as plain ones.

spaCy makes a token of each, where a plain space only marks the token before it. That token would
shift every template's offsets, and part "4" from "pm".
"""

from itertools import compress
from typing import Any

import numpy as np
from spacy.attrs import ORTH, PREFIX, SPACY
from spacy.strings import get_string_id
from spacy.tokens import Doc

from spacy_linclass.features.tokens.words import SPECIAL_SPACES
from spacy_linclass.linear.arrays import Flags, starts_of
from spacy_linclass.tagger.gold import TaggedDoc

SPACE_IDS = frozenset(map(get_string_id, SPECIAL_SPACES))
COPIED: Any = ["HEAD", "DEP", "LEMMA", "POS", "TAG", "MORPH", "NORM", "ENT_TYPE"]


def with_plain_spaces(doc: Doc) -> Doc:
    """With the tokens that plain spaces would give. Each character keeps its offset."""
    return _respaced(doc)[0] if _has_special_space(doc) else doc


def gold_with_plain_spaces(gold: TaggedDoc) -> TaggedDoc:
    if not _has_special_space(gold.doc):
        return gold
    doc, is_kept = _respaced(gold.doc)
    places = starts_of(is_kept).tolist()
    moved = ((places[start], places[end], label) for start, end, label in gold.entities)
    entities = [each for each in moved if each[0] < each[1]]
    return gold._replace(doc=doc, entities=entities, is_known=gold.is_known[is_kept])


def _has_special_space(doc: Doc) -> bool:
    return not SPACE_IDS.isdisjoint(doc.to_array(PREFIX).tolist())  # each token's first character


def _respaced(doc: Doc) -> tuple[Doc, Flags]:
    """The new Doc, and which of the tokens it still has."""
    words: list[Any] = doc.to_array(ORTH).tolist()  # a Doc takes ids as well as strings
    spaces = doc.to_array(SPACY).astype(bool).tolist()
    is_special = np.isin(doc.to_array(PREFIX), np.array([*SPACE_IDS], np.uint64))
    for i in np.flatnonzero(is_special).tolist():
        if i and doc[i].text.isspace() and not doc[i - 1].text_with_ws[-1].isspace():
            spaces[i - 1], words[i], spaces[i] = True, doc[i].text_with_ws[1:], False
    is_kept = np.array(words, dtype=object) != ""
    new = Doc(doc.vocab, list(compress(words, is_kept)), list(compress(spaces, is_kept)))
    new.user_data = doc.user_data.copy()  # where extensions are kept, by their characters

    table, places = doc.to_array(COPIED), np.cumsum(is_kept) - 1
    heads = np.arange(len(doc)) + table[:, 0].astype(np.int64)  # spaCy keeps them as offsets
    table[:, 0] = places[heads] - places
    if used := np.flatnonzero(table.any(axis=0)).tolist():  # even an empty MORPH is slow to copy
        new.from_array([COPIED[column] for column in used], table[is_kept][:, used])
    return new, is_kept
