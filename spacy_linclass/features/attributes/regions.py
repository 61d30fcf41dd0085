"""The parts of a mail or a post in which a name or a time means something else than in its body."""

import re

import numpy as np

from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

QUOTED = r"^[>| \t]{0,20}"
FIELD = r"\**(?:From|Sent|Date|To|Cc|Reply-To|Subject|Importance|Message-I[dD]|X-[\w-]+)\**:.*\n"
ATTRIBUTION = r"(?:On .{5,150}\n)?.{0,200}\b(?:wrote|writes):$"
CLOSING = (
    r"(?:(?:best|kind|warm|many|with|all the) )*(?:regards|wishes|best|thanks|thank you|cheers|"
    r"sincerely|yours(?: \w+)?|see you (?:all )?there)"
)
PATTERNS = {
    # Where they overlap, the later counts.
    "quotation": r"^[ \t]*>.*",
    "signature": (
        rf"(?:^-- ?|^_{{20,}}|{QUOTED}(?i:{CLOSING})[,!.]?)[ \t]*\n\s*"
        rf"(?:[ \t]*\S.{{0,150}}(?:\n|\Z)){{1,10}}"
    ),
    "header": rf"(?:{QUOTED}{FIELD}){{3,}}|{QUOTED}{ATTRIBUTION}",
    # A subject is a sentence of the sender's, unlike the rest of a header.
    "subject": rf"{QUOTED}\**Subject\**:.*",
    "code": r"^-----BEGIN PGP (?:SIGNATURE|PUBLIC)[^\0]{0,5000}?-----END PGP.*|[A-Za-z0-9+/=]{40,}",
    "link": r"(?:https?://|www\.|mailto:)[^\s<>()\[\]]+|(?<![\w.+-])[\w.+-]{0,64}@\w[\w.-]*|(?<=\]\()[^\s)]+",
}
REGIONS = ("body", *PATTERNS)
COMPILED = [re.compile(pattern, re.MULTILINE) for pattern in PATTERNS.values()]

BRACKETS = re.compile(r"\((?=([^()]{0,200})\))|\[(?=([^\[\]]{0,200})\])")
INSIDE = ("no", "round", "square")


def region(tokens: Tokens) -> Ids:
    codes = []
    for text in tokens.shared(type(tokens).texts):
        codes.append(own := np.zeros(len(text), np.uint8))
        for code, pattern in enumerate(COMPILED, start=1):
            for match in pattern.finditer(text):
                own[slice(*match.span())] = code
    return _of_characters(codes, REGIONS, tokens)


def brackets(tokens: Tokens) -> Ids:
    """Those that open before the token, and close after it. An entity seldom ends in them."""
    codes = []
    for text in tokens.shared(type(tokens).texts):
        codes.append(own := np.zeros(len(text), np.uint8))
        for match in BRACKETS.finditer(text):
            code = match.lastindex or 0
            own[slice(*match.span(code))] = code
    return _of_characters(codes, INSIDE, tokens)


def _of_characters(codes: list[np.ndarray], names: tuple[str, ...], tokens: Tokens) -> Ids:
    """For each token, the name whose number its first character has."""
    shifts = np.cumsum([0, *map(len, codes)])[:-1].repeat(np.diff(tokens.starts))
    numbers = np.concatenate([*codes, np.zeros(0, np.uint8)])[shifts + tokens.offsets()]
    return np.asarray(tokens.lexicon.constant_ids(names)[numbers])
