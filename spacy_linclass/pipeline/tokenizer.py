"""A tokenizer under which an entity can end almost anywhere: a token is a run of letters, a run
of digits, or any one other character. `12:00pm-1pm` is 12 : 00 pm - 1 pm."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import chain

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from spacy_linclass.features.tokens.word_keys import JOINERS
from spacy_linclass.messages import check_characters

CACHED_CHUNKS = 200_000
"""Runs between spaces whose tokens spaCy remembers. Its default is full after some pages."""


@cache
def token_pattern() -> re.Pattern[str]:
    # \w misses combining marks, which are the vowels of Indic scripts and accents typed apart.
    mark = f"[{_combining_marks()}{JOINERS}]"
    letter = r"[^\W\d_]"
    return re.compile(rf"{letter}+(?:{mark}+{letter}*)*|(?:\d+|\S){mark}*")


def _combining_marks() -> str:
    """The inside of a character class. Only these planes of Unicode hold marks."""
    signs = "".join(map(chr, chain(range(0x20000), range(0xE0000, 0xE1000))))
    categories = "".join(map(unicodedata.category, signs))  # two letters each, such as Mn
    runs = re.finditer("(?:M[a-z])+", categories)
    return "".join(f"{signs[run.start() // 2]}-{signs[run.end() // 2 - 1]}" for run in runs)


class CheckedTokenizer(Tokenizer):  # type: ignore[misc]
    """spaCy's, but it says where a text holds what is no character."""

    def __call__(self, string: str) -> Doc:
        try:
            doc: Doc = Tokenizer.__call__(self, string)
        except UnicodeEncodeError:
            check_characters(string, "The text")
            raise
        return doc


def create_tokenizer() -> Callable[[Language], Tokenizer]:
    def make(nlp: Language) -> Tokenizer:
        # Every token is an infix. spaCy strips prefixes and suffixes one at a time, which takes
        # quadratic time on a run of punctuation, but finds all infixes in one scan.
        return CheckedTokenizer(
            nlp.vocab,
            rules={},
            infix_finditer=token_pattern().finditer,
            max_cache_size=CACHED_CHUNKS,
        )

    return make
