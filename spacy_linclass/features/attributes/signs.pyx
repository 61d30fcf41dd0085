# cython: language_level=3
"""A one-letter class for each token, so that a regular expression can find a pattern of tokens."""

import re
import unicodedata

MARKUP, COLON, OTHER = "*", ":", "_"

MONTHS = "january february march april may june july august september october november december"
WORDS = {
    "M": [month[:length] for month in MONTHS.split() for length in (3, 4, None)],
    "A": ["am", "pm", "a.m.", "p.m.", "a.m", "p.m", "uhr", "hrs"],
    "N": ["noon", "midday", "midnight"],
    "x": ["a", "p"],
    "-": ["-", "--", "–", "—", "~", "to", "until", "till"],
    COLON: [":", "：", "="],
    **{sign: [sign] for sign in "./hm"},
    # An hour, an hour or a minute, and a minute. Any other number is d.
    "1": [str(n) for n in range(10)],
    "2": [f"{n:02}" for n in range(25)],
    "5": [str(n) for n in range(25, 60)],
}
SIGN_OF = {word: sign for sign, words in WORDS.items() for word in words}
WHOLE_TIME = re.compile(r"[0-2]?[0-9]([:.h][0-5][0-9]([ap]m)?|[ap]m)")
"""T, where a tokenizer has left it in one piece."""
MARKUP_SIGNS = frozenset('*_#>|`[]"“”~=•·\\')


def sign_of(str word):
    word = word.lower()
    cdef Py_UCS4 first = word[0] if word else " "
    if word in SIGN_OF:
        return SIGN_OF[word]
    if first.isalpha():
        return OTHER
    if first.isdigit():
        return "d" if word.isdigit() else "T" if WHOLE_TIME.fullmatch(word) else OTHER
    # Emoji are other symbols, with the marks and joiners that go with them.
    for each in word:
        if each not in MARKUP_SIGNS and unicodedata.category(each) not in ("So", "Mn", "Cf"):
            return OTHER
    return MARKUP
