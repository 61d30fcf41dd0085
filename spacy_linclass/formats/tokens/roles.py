"""Where each row holds a token: which columns hold the word, its tag and its sentence."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from spacy_linclass.data.faults import DOUBTS, DataWarning
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.columns import (
    ROWS_ABOVE_HEADER,
    TEXT_NAMES,
    among,
    as_list,
    matches,
    positions,
)
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.plan import Column, Role
from spacy_linclass.formats.rows.grid import Row, count_columns, usual_width
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tokens import conllu
from spacy_linclass.formats.tokens.layers import outer_layer, tag_layers, token_width
from spacy_linclass.formats.tokens.reading import Layout, TokenPlan, below, may_be_comment
from spacy_linclass.formats.tokens.sentences import NUMBER, Break, find_breaks
from spacy_linclass.formats.tokens.tags import LETTER_FIRST, Layer, is_tag, scheme_of

WORD_NAMES = ("word", "token", "form", "words", "tokens", "tok", "text")
TAG_NAME = re.compile(r"(?i).*(tag|label|ner|iob|bio|entit|class).*|ne\b.*")
LONGEST_SENTENCE = 500


def holds_tokens(rows: Sequence[Row], request: Request, is_table: bool) -> bool:
    """Whether single words stand beside tags. A table may well have the label O, or E-commerce."""
    header = _header(rows, request)
    names, rows = header.cells if header else [], below(header, rows)
    body = without_comments(rows, is_table)
    if conllu.is_conllu(body) or conllu.declared(rows, "columns"):
        return True
    if any(_holds_texts(values, len(body)) for values in count_columns(body).values()):
        return False
    width = token_width(body)
    is_regular = 4 * sum(len(row.cells) == width for row in body) >= 3 * len(body)
    expects_texts = is_table or (
        matches(names, None, TEXT_NAMES) and not Break().starts(rows, bool)
    )
    expects_tokens = bool(matches(names, None, WORD_NAMES[:2])) or not expects_texts

    def are_tags(column: int, layer: Layer) -> bool:
        word = _word_column(names, body, column)
        if 2 * sum(" " in row.cell(word) for row in body) > len(body):
            return False
        n_signs = len({"B", "I"} & layer.letters) + (layer.n_outside > 0)
        has_spans = n_signs > 1 and 2 * layer.n_lettered > len(body)
        return has_spans or (layer.n_outside > 0 and is_regular and expects_tokens)

    return len(body) > 1 and any(are_tags(*layer) for layer in tag_layers(body).items())


def plan_tokens(
    source: Source,
    request: Request,
    description: str,
    grid: Callable[[Source], Sequence[Row]],
    is_table: bool,
) -> TokenPlan:
    rows = source.once(grid)
    if not rows and request.needs_labels:
        raise ValueError(f"{source.name} is empty.")
    declared = conllu.declared(rows, "columns").split()
    header = None if declared else _header(rows, request)
    names, rows = header.cells if header else declared, below(header, rows)
    body = without_comments(rows, is_table)
    width, misc = max(token_width(body), len(names)), conllu.misc_column(declared, body)

    def pointed_at(option: str) -> int | None:
        given = as_list(getattr(request.options, option))
        found = positions(names, width, given[0]) if len(given) == 1 else []
        if len(given) == 1 and not found and request.is_given(option):
            raise ValueError(f"{source.name} has the columns 1 to {width}, and no {given[0]!r}.")
        return next(iter(found), None)

    keys = [] if misc is None else conllu.tag_keys(body, misc)
    tag = misc if request.options.label_column in keys else pointed_at("label_column")
    doubts: list[DataWarning] = []
    if tag is None:
        layers, may_lack = tag_layers(body), request.options.keep_unlabelled
        if not request.needs_labels:
            tag = max(layers, default=None)
        elif keys and not layers:
            tag = misc
        elif layers or not may_lack:
            tag, doubts = outer_layer(source.name, names, layers)
    key = _key(source.name, request, keys) if keys and tag == misc else None
    word = pointed_at("text_column")
    word = _word_column(names, body, tag) if word is None else word
    layout = Layout(is_table, header, width, word, tag, key, misc)

    known_tags = frozenset(layout.tag_of(row) for row in body if len(row.cells) == width)
    if request.needs_labels and known_tags and all(map(str.isdecimal, known_tags)):
        raise ValueError(
            f"{source.name}: the tags are numbers, and the file does not say what they stand "
            "for. Save names such as O and B-PER in their place, or give --label-column."
        )
    breaks = find_breaks(names, rows, layout.is_word, [i for i in range(word) if i != tag])
    if not breaks and len(rows) > LONGEST_SENTENCE:
        problem = "no empty line or column such as sentence_id ends a sentence"
        doubts.append(
            DataWarning(Origin(source.name), DOUBTS, f"{problem}, so all is one document")
        )
    roles = {each.column: Role.ID for each in breaks} | {word: Role.TOKENS, tag: Role.TAGS}
    return TokenPlan(
        description=description + f" (under the key {key!r})" * bool(key),
        request=request,
        columns=tuple(Column(str(i + 1), roles.get(i, Role.LEFT_OUT)) for i in range(width)),
        doubts=tuple(doubts),
        has_gold=tag is not None,
        grid=grid,
        layout=layout,
        breaks=breaks,
        scheme=scheme_of(Counter(_likely_tag(row, layout) for row in body)),
        known_tags=known_tags,
        bracket_label=conllu.bracket_label(rows, body, misc) if key == conllu.ENTITY else None,
    )


def without_comments(rows: Sequence[Row], is_table: bool) -> list[Row]:
    """The rows that surely hold tokens."""
    return [row for row in rows if not may_be_comment(row, is_table)]


def _header(rows: Sequence[Row], request: Request) -> Row | None:
    options, width = request.options, usual_width(rows)

    def is_named(names: Sequence[str]) -> bool:
        has_word = matches(names, None, WORD_NAMES) or among(names, as_list(options.text_column))
        has_tag = any(map(TAG_NAME.fullmatch, names)) or among(names, as_list(options.label_column))
        return bool(has_word and has_tag) and "=" not in names

    full = [row for row in rows[:ROWS_ABOVE_HEADER] if len(row.cells) >= width]
    untagged = takewhile(lambda row: not any(map(is_tag, row.cells)), full)
    # Spaces cut a title or a comment into more cells than the table has.
    named = [
        row
        for row in untagged
        if is_named(row.cells) and (len(row.cells) == width or not _is_spaced(row))
    ]
    return (
        None if options.header is False else next(iter(named or full * bool(options.header)), None)
    )


def _word_column(names: Sequence[str], rows: Sequence[Row], tag: int | None) -> int:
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


def _likely_tag(row: Row, layout: Layout) -> str:
    """A space in the token may have moved it to the right."""
    tag, n_extra = layout.tag or 0, max(len(row.cells) - layout.width, 0)
    moved = row.cells[tag + 1 : tag + 1 + n_extra]
    return next(filter(LETTER_FIRST.fullmatch, moved), layout.tag_of(row))


def _key(file: str, request: Request, keys: Sequence[str]) -> str:
    if (given := request.options.label_column) in keys:
        return str(given)
    if keys[1:] and request.needs_labels:
        choices = " or ".join(f"--label-column {key!r}" for key in keys)
        raise ValueError(f"{file} has tags under several keys. Say which: {choices}.")
    return keys[0]
