"""What CoNLL-U adds to columns of tokens: pairs, brackets, multiword tokens and empty nodes.

See https://universaldependencies.org/format.html.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_linclass.formats.rows.grid import Row, usual_width
from spacy_linclass.formats.tokens.tags import BEGINS, IN_SMALL_LETTERS, LETTER_FIRST, UNTYPED, Tag

ID = re.compile(r"(?P<first>[0-9]{1,9})(?:-(?P<last>[0-9]{1,9})|(?P<empty>\.[0-9]+))?")
FORM, HEAD, MISC = 1, 6, 9
"""Columns, from 0. The last holds pairs such as `SpaceAfter=No|name=B-PER`."""
SYNTAX = re.compile(r"(_|[0-9]+)\t\S+\t(_|[0-9.]+:[^0-9]\S*)")
"""The head, the relation and the further heads."""
ENTITY = "Entity"
BRACKET = re.compile(r"\((?P<opened>[^()]+)(?P<is_closed>\))?|(?P<closed>[^()]+)\)")
"""Under that key, as in `(e1-person` and `e1)`."""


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


def declared(rows: Sequence[Row], name: str) -> str:
    """The value of a comment such as `# global.columns = ID FORM NER`."""
    pattern = re.compile(rf"#\s*global\.{name}\s*=\s*(.*)")
    comments = (pattern.match(" ".join(row.cells)) for row in rows[:20])
    return next((comment[1] for comment in comments if comment), "")


def misc_column(names: Sequence[str], rows: Sequence[Row]) -> int | None:
    """None if this is not CoNLL-U. CoNLL-U Plus names its columns, and may lack this one."""
    if "ID" in names[:1]:
        return [*names, "MISC"].index("MISC")
    return MISC if is_conllu(rows) else None


def pairs_of(cell: str) -> dict[str, str]:
    """A value that stands alone has the empty key."""
    pairs = (pair.partition("=") for pair in cell.split("|") if pair not in ("", "_"))
    return {key if sign else "": value if sign else key for key, sign, value in pairs}


def tag_keys(rows: Sequence[Row], misc: int) -> list[str]:
    """The keys whose values are mostly tags, or else that of brackets. A token without the key is
    outside entities."""
    are_tags, scheme = defaultdict(list), IN_SMALL_LETTERS[LETTER_FIRST]
    for row in rows:
        for key, value in pairs_of(row.cell(misc)).items():
            are_tags[key].append(value in ("O", "o") or bool(scheme.fullmatch(value)))
    keys = [key for key, answers in are_tags.items() if 2 * sum(answers) > len(answers)]
    return keys or [ENTITY] * (ENTITY in are_tags)


def bracket_label(rows: Sequence[Row], words: Sequence[Row], misc: int | None) -> int | None:
    """Which of a bracket's fields is its label. None if there are no brackets."""
    if not any("(" in pairs_of(row.cell(misc)).get(ENTITY, "") for row in words):
        return None
    fields = declared(rows, ENTITY).split("-")
    return next((i for i, name in enumerate(fields) if name in ("etype", "entity")), 1)


def with_brackets(tokens: Sequence[Token], misc: int, label: int) -> Iterator[Token]:
    """Each token with a tag for each bracket that it stands in."""
    are_open: list[list[str]] = []
    for token in tokens:
        tag = [("I", fields[label]) for fields in are_open]
        for bracket in BRACKET.finditer(pairs_of(token.row.cell(misc)).get(ENTITY, "")):
            if bracket["opened"]:
                fields = bracket["opened"].split("-") + [""] * label
                fields[label] = fields[label] or UNTYPED
                tag.append(("S" if bracket["is_closed"] else "B", fields[label]))
                are_open += [] if bracket["is_closed"] else [fields]
            elif closed := [x for x in are_open if bracket["closed"].split("-")[-1] in x[:2]]:
                are_open = [each for each in are_open if each is not closed[-1]]
        yield token._replace(tag=tuple(tag))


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
                yield token._replace(tag=token.tag or tags[0])
        elif position >= covered and not (number and number["empty"]):
            yield token


def text_of(tokens: Sequence[Token], misc: int) -> str:
    return "".join(
        token.word + " " * (pairs_of(token.row.cell(misc)).get("SpaceAfter") != "No")
        for token in tokens
    ).rstrip(" ")


def _goes_on(first: Tag | None, tag: Tag | None) -> bool:
    if first is None or tag is None:
        return False
    return [x for _, x in tag] == [x for _, x in first] and BEGINS.isdisjoint(x for x, _ in tag)
