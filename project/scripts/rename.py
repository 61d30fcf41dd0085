"""Giving common names to the people in model-written announcements.

The model invented rare ones. A tagger that has seen only those misses a speaker with a common one.
"""

import random
import re
from collections.abc import Sequence

from scripts.restyle import replaced
from scripts.seminars import PROJECT
from scripts.word_classes import classes_in
from spacy_linclass import TaggedText

SHARE = 0.5
"""Of the announcements."""
CLASSES_OF_NAMES = {
    *("john", "mary", "juan", "margaret", "jake", "dana", "herbert"),
    *("coleman", "newman", "cohen", "wang", "higgins"),
}
"""Each by its first word."""
WORD = re.compile(r"\b[^\W\d_]{3,}\b")


def renamed(texts: Sequence[TaggedText]) -> list[TaggedText]:
    classes = [words for _, words in classes_in(PROJECT / "configs" / "word_classes.txt")]
    known = {word for words in classes for word in words}
    names = [x for words in classes if words[0] in CLASSES_OF_NAMES for x in words if len(x) > 3]
    return [_renamed(text, known, names) for text in texts]


def _renamed(text: TaggedText, known: set[str], names: Sequence[str]) -> TaggedText:
    """Hosts and senders get new names too, so that a common name is no sign of a speaker."""
    rng, new = random.Random(text.name), dict[str, str]()
    if rng.random() >= SHARE:
        return text
    for match in reversed(list(WORD.finditer(text.text))):
        word = match[0]
        is_name = (
            word.istitle() or (word.isupper() and len(word) > 5)
        ) and word.lower() not in known
        labels = {x.label for x in text.mentions if x.start <= match.start() < x.end}
        if is_name and labels <= {"speaker"}:
            name = new.setdefault(word.lower(), rng.choice(names))
            text = replaced(text, *match.span(), name.upper() if word.isupper() else name.title())
    return text
