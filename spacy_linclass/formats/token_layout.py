"""Where each row holds a token: which columns hold the word, its tag and its sentence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from spacy_linclass.formats import conllu
from spacy_linclass.formats.cells import Row, count_columns, usual_width
from spacy_linclass.formats.columns import ROWS_ABOVE_HEADER, TEXT_NAMES, matches, positions
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tag_layers import count_lettered, outer_layer, tag_layers, token_width
from spacy_linclass.formats.tags import is_tag, scheme_of

WORD_NAMES = ("word", "token", "form", "words", "tokens", "tok", "text")
TAG_NAME = re.compile(r"(?i).*(tag|label|ner|iob|bio|entit|class).*|ne\b.*")
NUMBER = re.compile(r"([0-9]{1,9})(?:\.0)?[^\w\s]?$")
"""At the end of an id such as 7, 7.0, (7), t7 or 2-7."""


@dataclass(frozen=True)
class TokenLayout:
    """The columns of the token and of its tag, counted from 0."""

    width: int
    word: int
    tag: int | None
    key: str | None
    """The tag's key, if its column holds CoNLL-U's pairs."""

    def __str__(self) -> str:
        under = f" under {self.key!r}" if self.key else ""
        tag = "" if self.tag is None else f" and the tag in column {self.tag + 1}{under}"
        return f"the token in column {self.word + 1}{tag}"

    def tag_of(self, row: Row) -> str:
        if self.tag is None:
            return "O"
        cell = row.cell(self.tag)
        return cell if self.key is None else conllu.pairs_of(cell).get(self.key, "O")


def holds_tokens(source: Source, rows: Sequence[Row], is_table: bool) -> bool:
    """Whether single words stand beside tags. A table may well have the label O, or E-commerce."""
    names, below = split_header(source, rows)
    body = without_comments(below, is_table)
    if conllu.is_conllu(body):
        return True
    if any(_holds_texts(values, len(body)) for values in count_columns(body).values()):
        return False
    width = token_width(body)
    is_regular = 4 * sum(len(row.cells) == width for row in body) >= 3 * len(body)
    has_gaps = any(b.line > a.line + a.n_lines for a, b in pairwise(below))
    expects_texts = is_table or (bool(matches(names, None, TEXT_NAMES)) and not has_gaps)
    expects_tokens = bool(matches(names, None, WORD_NAMES[:2])) or not expects_texts

    def are_tags(column: int, tags: Counter[str]) -> bool:
        word, scheme = word_column(names, body, column), scheme_of(tags.elements())
        if 2 * sum(" " in row.cell(word) for row in body) > len(body):
            return False
        letters = {match["letter"] for tag in tags if (match := scheme.fullmatch(tag))}
        n_signs = len({"B", "I"} & letters) + ("O" in tags)
        has_spans = n_signs > 1 and 2 * count_lettered(tags) > len(body)
        return has_spans or ("O" in tags and is_regular and expects_tokens)

    return len(body) > 1 and any(are_tags(*layer) for layer in tag_layers(body).items())


def split_header(source: Source, rows: Sequence[Row]) -> tuple[list[str], Sequence[Row]]:
    """The names of the columns, if they have any, and the rows below them."""
    options, width = source.options, usual_width(rows)

    def is_named(names: Sequence[str]) -> bool:
        has_word = matches(names, None, WORD_NAMES) or matches(names, source.text_column, ())
        has_tag = any(map(TAG_NAME.fullmatch, names)) or matches(names, options.label_column, ())
        return bool(has_word and has_tag) and "=" not in names

    full = [row for row in rows[:ROWS_ABOVE_HEADER] if len(row.cells) >= width]
    untagged = takewhile(lambda row: not any(map(is_tag, row.cells)), full)
    # Spaces cut a title or a comment into more cells than the table has.
    named = [
        row
        for row in untagged
        if is_named(row.cells) and (len(row.cells) == width or not _is_spaced(row))
    ]
    header = next(iter(named or full * bool(options.header)), None)
    if options.header is False or header is None:
        return [], rows
    names = header.cells
    return names, [row for row in rows if row.line > header.line and row.cells != names]


def without_comments(rows: Sequence[Row], is_table: bool) -> list[Row]:
    """The rows that surely hold tokens."""
    return [row for row in rows if not may_be_comment(row, is_table)]


def may_be_comment(row: Row, is_table: bool) -> bool:
    return row.cells[0].startswith("#") and not (is_table and row.cells[1:])


def find_token_layout(source: Source, names: Sequence[str], rows: Sequence[Row]) -> TokenLayout:
    options, width = source.options, max(token_width(rows), len(names))
    keys = conllu.tag_keys(rows)

    def column(given: str | int | None) -> int | None:
        if given is not None and not positions(names, width, given):
            raise ValueError(f"{source.name} has the columns 1 to {width}, and no {given!r}.")
        return next(iter(positions(names, width, given)), None)

    tag = conllu.MISC if options.label_column in keys else column(options.label_column)
    if tag is None:
        layers = tag_layers(rows)
        tag = conllu.MISC if keys and not layers else outer_layer(source, names, layers)
    key = _key(source, keys) if keys and tag == conllu.MISC else None
    word = column(source.text_column)
    return TokenLayout(width, word_column(names, rows, tag) if word is None else word, tag, key)


def word_column(names: Sequence[str], rows: Sequence[Row], tag: int | None) -> int:
    """The first columns may count the tokens, give their offsets or name their sentence."""
    named = [i for name in WORD_NAMES for i in matches(names, name, ())]
    if not named and conllu.is_conllu(rows):
        return conllu.FORM
    columns = named or (range(tag) if tag else range(tag == 0, token_width(rows))) or [1]
    # A stray line, such as a title, says nothing of the columns.
    tagged = [row for row in rows if len(row.cells) > (tag or 0)] or rows
    words = (i for i in columns if not _holds_ids([row.cell(i) for row in tagged]))
    return next(words, named[0] if named else columns[:2][-1])


def _holds_ids(cells: Sequence[str]) -> bool:
    """Whether they are numbers, or count up as t1, t2 and t3 do, or often repeat."""
    n_numbers = sum(bool(conllu.ID.fullmatch(cell)) for cell in cells)
    counts = pairwise(map(NUMBER.search, cells))
    n_steps = sum(int(b[1]) in (0, 1, int(a[1]) + 1) for a, b in counts if a and b)
    n_repeats = sum(a == b for a, b in pairwise(cells))
    counts_up = n_steps > 0.8 * max(len(cells) - 1, 1)
    return counts_up or max(n_numbers / 0.9, 3 * n_repeats) > len(cells)


def _is_spaced(row: Row) -> bool:
    return len(row.written) == 1 and "\t" not in row.written[0]


def _holds_texts(values: Counter[str], n_rows: int) -> bool:
    """Whether most cells hold words of their own, and do not repeat their sentence."""
    return 2 * sum(value.count(" ") > 1 for value in values) > n_rows


def _key(source: Source, keys: Sequence[str]) -> str:
    if (given := source.options.label_column) in keys:
        return str(given)
    if keys[1:] and source.needs_labels:
        choices = " or ".join(f"--label-column {key!r}" for key in keys)
        raise ValueError(f"{source.name} has tags under several keys. Say which: {choices}.")
    return keys[0]
