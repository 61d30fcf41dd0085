"""Attributes that depend on the text of a token alone. Each is computed once per word type."""

import re
from collections.abc import Callable
from functools import cache

from spacy_linclass.features.shapes import shape

WordFunction = Callable[[str], object]

# White space is a word of three kinds, so that CRLF, LF and indentation make no difference.
BLANK, LINE_BREAK, EMPTY_LINE = SPACES = ("<blank>", "<newline>", "<emptyline>")

TIME_WORDS = frozenset(
    {"am", "pm", "a.m.", "p.m.", "a.m", "p.m", "noon", "midday", "midnight", "o'clock", "clock"}
)


def plain(text: str) -> str:
    """The text with its white space spelled one way."""
    if text.isspace():
        n_breaks = len((text + ".").splitlines()) - 1
        return SPACES[min(n_breaks, 2)]
    return " ".join(text.split())


SPELLINGS: dict[str, WordFunction] = {
    "text": str,
    "lower": str.lower,
    "shape": lambda word: shape(word, 4),
    "short_shape": lambda word: shape(word, 1),
    "length": len,
}

FLAGS: dict[str, Callable[[str], bool]] = {
    "is_alpha": str.isalpha,
    "is_digit": str.isdigit,
    "has_digit": lambda word: any(map(str.isdigit, word)),
    "is_lower": str.islower,
    "is_upper": str.isupper,
    "is_title": str.istitle,
    "timeid": lambda word: word.lower() in TIME_WORDS,
}

AFFIX = re.compile(r"(prefix|suffix)([1-9][0-9]*)")


@cache
def word_function(name: str) -> WordFunction | None:
    """The function behind an attribute of this kind, or None if there is none of that name."""
    if name == "is_space":
        return SPACES.__contains__
    if name in FLAGS:
        flag = FLAGS[name]
        return lambda word: word not in SPACES and flag(word)
    if affix := AFFIX.fullmatch(name):
        length = int(affix[2])
        part = slice(length) if affix[1] == "prefix" else slice(-length, None)
        return lambda word: word if word in SPACES else word.lower()[part]
    if name in SPELLINGS:
        spelling = SPELLINGS[name]
        return lambda word: word if word in SPACES else spelling(word)
    return None
