"""Features in words: `lower[-1]=at` reads as 'the word before is "at"'."""

from collections.abc import Sequence
from enum import Enum
from itertools import groupby, pairwise
from typing import NamedTuple

from spacy_linclass.features.tokens.lexicon import END, START
from spacy_linclass.features.tokens.words import AFFIX


class Family(Enum):
    """Attributes that tell of the same thing."""

    WORDS = "Words"
    SPELLING = "Shapes and spelling"
    LAYOUT = "The line and its layout"
    MENTIONS = "Other mentions in the text"
    TIMES = "Clock times"
    GRAMMAR = "Grammar"
    OUTSIDE = "Word lists, tables and your own attributes"


PHRASES: dict[Family, dict[str, str]] = {
    Family.WORDS: {
        "lower": "{word} is {value}",
        "text": "{word} is written {value}",
        "norm": "{word} is a spelling of {value}",
        "lemma": "{word} is a form of {value}",
        "previous_word": "the nearest word before {word} is {value}",
        "next_word": "the nearest word after {word} is {value}",
        "previous_token": "markup aside, {value} comes before {word}",
        "next_token": "markup aside, {value} comes after {word}",
        "before_name": "{word} is in a name that follows {value}",
        "after_name": "{word} is in a name that comes before {value}",
        "last_of_name": "{word} is in a name that ends in {value}",
    },
    Family.SPELLING: {
        "shape": "{word} is {shape}",
        "short_shape": "{word} is {shape}",
        "length": "{word} has a length of {bare}",
        "prefix": "{word} starts with {value}",
        "suffix": "{word} ends in {value}",
        "is_alpha": "{word} {is} all letters",
        "is_digit": "{word} {is} all digits",
        "has_digit": "{word} {has} digit",
        "is_word": "{word} {is} made of letters or digits",
        "is_lower": "{word} {is} in lower case",
        "is_upper": "{word} {is} in capitals",
        "is_title": "{word} {is} capitalised",
        "could_be_name": "{word} {is} written like a name",
    },
    Family.LAYOUT: {
        "is_space": "{word} {is} white space",
        "is_line_break": "{word} {is} a line break",
        "trailing_space": "{word} {has} space after it",
        "line_head": "{word} is in a line that starts with {value}",
        "previous_line_head": "the line above {word} starts with {value}",
        "next_line_head": "the line below {word} starts with {value}",
        "line_word": "{word} is in a line whose first word is {value}",
        "heading": "{word} stands under the heading {value}",
        "section": "{word} is in a paragraph under the heading {value}",
        "region": "{word} is in {region}",
        "brackets": "{word} is in {bare} brackets",
    },
    Family.MENTIONS: {
        "name_part": "{word} is {part}",
        "other_name_part": "elsewhere, {word} is {part}",
        "first_previous_word": "{word} is first mentioned after {value}",
        "first_next_word": "{word} is first mentioned before {value}",
        "first_line_head": "{word} is first mentioned in a line that starts with {value}",
        "first_heading": "{word} is first mentioned under the heading {value}",
        "mentions": "{word} occurs {times}",
        "seen_in_lower": "{word} {ever} occurs in lower case",
    },
    Family.TIMES: {
        "is_time_word": '{word} {is} a word like "pm"',
        "timeid": '{word} {is} a word like "pm"',
        "clock": "{word} is {role}",
        "nth_time": "{word} is in {rank} time of the text",
    },
    Family.GRAMMAR: {
        "pos": "{word} has the part of speech {bare}",
        "tag": "{word} has the fine part of speech {bare}",
        "morph": "{word} has the form {bare}",
        "dep": "{word} has the role {bare}",
    },
    Family.OUTSIDE: {
        "list": "{word} {place} a phrase of the list {name}",
        "table": "{word} has {value} in the table {name}",
        "_": "{word} has {value} as its {name}",
    },
}
KNOWN = {name: (family, each) for family in PHRASES for name, each in PHRASES[family].items()}
PLURALS = {"lower": "read", "text": "are written", "shape": "are", "short_shape": "are"}

SHAPES = ("shape", "short_shape")
KINDS = {"X": "capital", "x": "letter", "d": "digit"}
"""x is any letter but a capital, since many scripts have no case."""
LONGEST_RUN = 4
"""A shape cuts longer runs of one kind to this, and a short shape cuts them to 1."""
SHORT_SHAPES = {
    "x": "a word with no capital",
    "X": "a word in capitals",
    "Xx": "a capitalised word",
    "d": "a number",
}

USUAL = {
    "clock": "no",
    "trailing_space": "True",
    "region": "body",
    "brackets": "no",
} | dict.fromkeys(
    (
        *("is_digit", "has_digit", "is_upper", "is_title", "could_be_name"),
        *("is_space", "is_line_break", "is_time_word", "timeid"),
    ),
    "False",
)
"""The value that nearly every token of any text has, for the attributes that have such a one."""

NOT_WORDS = {
    START: "the start of the text",
    END: "the end of the text",
    "<blank>": "a run of blanks",
    "<newline>": "a line break",
    "<emptyline>": "an empty line",
}
TIMES = {"1": "once", "2": "twice", "3": "three times", "many": "many times"}
ROLES = {
    "no": "in no clock time",
    "from": "in the first time of a range",
    "to": "in the second time of a range",
    "alone": "in a clock time that stands alone",
}
REGIONS = {
    "body": "the body of the text",
    "subject": "a forwarded subject",
    "code": "a block of code",
}
PARTS = {"whole": "a name of one word", "none": "no other part of a name"}


class Anchor(NamedTuple):
    """The token that offsets count from. At a span's edge, "the word before" need not name it."""

    name: str = "this word"
    is_first: bool = True
    is_last: bool = True

    def subject(self, offsets: range) -> str:
        """The word at one offset, or any word of a bag."""
        first, last = offsets[0], offsets[-1]
        if first == last:
            distance = f" {abs(first)}" if abs(first) > 1 else ""
            return f"the word{distance} {self._side(first)}" if first else self.name
        if words := self.run(first, last):
            return f"one of {words}"
        return f"a word between {self.subject(offsets[:1])} and {self.subject(offsets[-1:])}"

    def run(self, first: int, last: int) -> str:
        """Neighbouring words. Empty if they do not touch the token."""
        words = f"the {last - first + 1} words"
        if last == -1 or first == 1:
            return f"{words} {self._side(first)}"
        place = "from" if first == 0 else "up to" if last == 0 else "round"
        return f"{words} {place} {self.name}" if first <= 0 <= last else ""

    def _side(self, offset: int) -> str:
        side, is_edge = ("before", self.is_first) if offset < 0 else ("after", self.is_last)
        return side if is_edge else f"{side} {self.name}"


def family_of(attribute: str) -> Family:
    return _known(attribute)[0]


def is_usual(attribute: str, value: str) -> bool:
    return USUAL.get(attribute) == value


def describe_terms(terms: Sequence[tuple[str, range]], text: str, anchor: Anchor) -> str:
    """A tagger's feature, from each attribute with its offsets, and what follows the =."""
    attributes, offsets = zip(*terms, strict=True)
    values, subjects = text.split(" ") if terms[1:] else [text], list(map(anchor.subject, offsets))
    if len(values) != len(terms):  # a token has a space in it
        return f'{_listed(subjects)} have "{text}"'
    if terms[1:] and len(set(attributes)) == 1 and (verb := PLURALS.get(attributes[0])):
        is_run = all(len(a) == len(b) == 1 and a.stop == b.start for a, b in pairwise(offsets))
        words = is_run and anchor.run(offsets[0][0], offsets[-1][0])
        shown = quoted(values)
        if attributes[0] in SHAPES:
            shown = ", then ".join(_shape(attributes[0], value) for value in values)
        return f"{words or _listed(subjects)} {verb} {shown}"
    return _listed(list(map(describe_value, attributes, subjects, values)))


def describe_value(attribute: str, word: str, value: str) -> str:
    """What the attribute says of the word, which is named as in "the word before"."""
    family, phrase = _known(attribute)
    reads_the_word = family is Family.SPELLING or "{value}" not in phrase
    if value in NOT_WORDS and reads_the_word:
        phrase = "{word} is {value}"
    elif value in (START, END) and attribute.endswith("_line_head") and family is Family.LAYOUT:
        phrase = "{word} is in the " + ("first line" if value == START else "last line")
    if attribute in ("lower", "text") and word.lower() == quoted([value]).lower():
        word = "the word itself"
    return phrase.format_map(
        {
            "word": word,
            "value": quoted([value]),
            "bare": value or "none",
            "shape": attribute in SHAPES and _shape(attribute, value),
            "is": "is" if value == "True" else "is not",
            "has": "has a" if value == "True" else "has no",
            "ever": "also" if value == "True" else "never",
            "times": TIMES.get(value),
            "role": ROLES.get(value),
            "region": REGIONS.get(value, f"a {value}"),
            "part": PARTS.get(value, f"the {value} word of a name"),
            "rank": "a later" if value == "later" else f"the {value}",
            "place": "begins" if value == "begin" else "is inside",
            "name": attribute.partition(".")[2] or attribute,
        }
    )


def quoted(values: Sequence[str]) -> str:
    if NOT_WORDS.keys().isdisjoint(values):
        if not (text := " ".join(values)).strip():
            return "white space" if text else "nothing"
        return f"“{text}”" if '"' in text else f'"{text}"'
    return ", then ".join(NOT_WORDS.get(value) or quoted([value]) for value in values)


def _shape(attribute: str, value: str) -> str:
    """`Xxxxx` is a capital and 4 or more letters."""
    if value in NOT_WORDS or not value:
        return quoted([value])
    if attribute == "shape":
        return _listed([_run(sign, len(list(run))) for sign, run in groupby(value)])
    parts = [f"{KINDS[sign]}s" if sign in KINDS else quoted([sign]) for sign in value]
    return SHORT_SHAPES.get(value) or " + ".join(parts)


def _run(sign: str, length: int) -> str:
    if sign not in KINDS:
        return quoted([sign * length])
    count = f"{length} or more" if length >= LONGEST_RUN else length
    return f"{count} {KINDS[sign]}s" if length > 1 else f"a {KINDS[sign]}"


def _known(attribute: str) -> tuple[Family, str]:
    affix = AFFIX.fullmatch(attribute)
    return KNOWN.get(affix[1] if affix else attribute.partition(".")[0], KNOWN["_"])


def _listed(parts: Sequence[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if parts[1:] else parts[0]
