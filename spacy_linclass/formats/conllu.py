"""What CoNLL-U adds to columns of tokens: pairs, multiword tokens and empty nodes.

See https://universaldependencies.org/format.html.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_linclass.formats.cells import Row, usual_width
from spacy_linclass.formats.tags import BEGINS, LETTER_FIRST, Tag

ID = re.compile(r"(?P<first>[0-9]{1,9})(?:-(?P<last>[0-9]{1,9})|(?P<empty>\.[0-9]+))?")
FORM, HEAD, MISC = 1, 6, 9
"""Columns, from 0. The last holds pairs such as `SpaceAfter=No|name=B-PER`."""
SYNTAX = re.compile(r"(_|[0-9]+)\t\S+\t(_|[0-9.]+:[^0-9]\S*)")
"""The head, the relation and the further heads."""


class Token(NamedTuple):
    """A row of a sentence, with what it says."""

    row: Row
    word: str
    tag: Tag | None


def is_conllu(rows: Sequence[Row]) -> bool:
    """Any wide table may number its rows, so the columns of the syntax must fit too."""
    syntax = ("\t".join(row.cells[HEAD:MISC]) for row in rows if ID.fullmatch(row.cells[0]))
    n_fitting = sum(bool(SYNTAX.fullmatch(cells)) for cells in syntax)
    return usual_width(rows) > MISC and n_fitting > 0.9 * len(rows)


def pairs_of(cell: str) -> dict[str, str]:
    """A value that stands alone has the empty key."""
    pairs = (pair.partition("=") for pair in cell.split("|") if pair not in ("", "_"))
    return {key if sign else "": value if sign else key for key, sign, value in pairs}


def tag_keys(rows: Sequence[Row]) -> list[str]:
    """The keys whose values are mostly tags. A token without the key is outside entities."""
    are_tags = defaultdict(list)
    for row in rows if is_conllu(rows) else ():
        for key, value in pairs_of(row.cell(MISC)).items():
            are_tags[key].append(value == "O" or bool(LETTER_FIRST.fullmatch(value)))
    return [key for key, answers in are_tags.items() if 2 * sum(answers) > len(answers)]


def is_word(row: Row) -> bool:
    """Multiword tokens and empty nodes have a range or a fraction as their id, and need no tag."""
    return row.cells[0].isdigit()


def surface_tokens(tokens: Sequence[Token]) -> Iterator[Token]:
    """As they were written: `al`, unless an entity begins or ends between `a` and `el`."""
    covered = 0
    for position, token in enumerate(tokens):
        number = ID.fullmatch(token.row.cells[0])
        if number and number["last"]:
            n_words = max(int(number["last"]) - int(number["first"]) + 1, 1)
            tags = [part.tag for part in tokens[position + 1 : position + 1 + n_words]]
            if tags and all(_goes_on(tags[0], tag) for tag in tags[1:]):
                covered = position + 1 + n_words
                yield token._replace(tag=token.tag if token.tag and token.tag[1] else tags[0])
        elif position >= covered and not (number and number["empty"]):
            yield token


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(
        token.word + " " * (pairs_of(token.row.cell(MISC)).get("SpaceAfter") != "No")
        for token in tokens
    ).rstrip(" ")


def _goes_on(first: Tag | None, tag: Tag | None) -> bool:
    return first is not None and tag is not None and tag[1] == first[1] and tag[0] not in BEGINS
