"""Rows with a token each, in CoNLL, CSV or a workbook, to sentences."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from spacy_linclass.data.faults import DOUBTS, QUOTES, SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import conllu
from spacy_linclass.formats.cells import Row, unwrapped
from spacy_linclass.formats.conllu import Token
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tags import (
    LETTER_FIRST,
    NO_LETTER,
    parse_tag,
    record_of_parsed,
    scheme_of,
    spells,
)
from spacy_linclass.formats.token_layout import (
    NUMBER,
    find_token_layout,
    may_be_comment,
    split_header,
    without_comments,
)

TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")
COMMENT = re.compile(r"#\s*[\w.]+\s*= ")
SENTENCE_NAME, DOCUMENT_NAME = re.compile(r"(?i)sent(?!im)"), re.compile(r"(?i)doc")
LONGEST_SENTENCE = 500
LABEL_WORD = re.compile(r"[^\W\d_]+(?:[-/'][^\W\d_]+)*|[&/]")
"""After a tag, this goes on with its label. Anything else, such as an id, is a further column."""


class TokenReader:
    """Reads sentences. Unless the rows come from a table, `row.written` holds the whole line."""

    def __init__(self, source: Source, rows: Sequence[Row], is_table: bool) -> None:
        if not rows and source.needs_labels:
            raise ValueError(f"{source.name} is empty.")
        self.source, self.is_table = source, is_table
        self.names, self.rows = split_header(source, rows)
        self.body = without_comments(self.rows, is_table)
        self.layout = layout = find_token_layout(source, self.names, self.body)
        self.is_conllu = conllu.is_conllu(self.body)
        self.scheme = scheme_of(map(self._likely_tag, self.body))
        self.known_tags = {layout.tag_of(r) for r in self.body if len(r.cells) == layout.width}
        if source.needs_labels and self.known_tags and all(map(str.isdecimal, self.known_tags)):
            raise ValueError(
                f"{source.name}: the tags are numbers, and the file does not say what they stand "
                "for. Save names such as O and B-PER in their place, or give --label-column."
            )

    def records(self) -> Iterator[Record]:
        self.source.add_detail(f"with {self.layout}")
        for sentence in self._sentences():
            tokens: list[Token] = []
            text = None
            for row in sentence:
                if self._is_comment(row, opens=not tokens):
                    comment = TEXT_COMMENT.match(row.written[0])
                    text = comment[1].strip() if comment else text
                    if self._has_token_columns(row):
                        leave_out(self._origin(row), SKIPPED, "the # makes the line a comment")
                elif row.cell(self.layout.word):
                    tokens.append(self._token(row))
                else:
                    leave_out(self._origin(row), SKIPPED, "the line has no token")
            tokens = list(conllu.surface_tokens(tokens)) if self.is_conllu else tokens
            words, tags = [token.word for token in tokens], [token.tag for token in tokens]
            if self.is_conllu and not (text and spells(text, words)):
                text = conllu.text_of(tokens)
            if tokens:
                yield record_of_parsed(self._origin(tokens[0].row), self.source, words, tags, text)

    def _sentences(self) -> Iterator[Sequence[Row]]:
        """Split where a sentence column changes, else at empty lines, else where an id changes."""
        sentence, document = (
            next((i for i, name in enumerate(self.names) if pattern.search(name)), None)
            for pattern in (SENTENCE_NAME, DOCUMENT_NAME)
        )
        pairs = enumerate(pairwise(self.rows), start=1)
        gaps = [i for i, (a, b) in pairs if b.line > a.line + a.n_lines]
        starts = [] if sentence is None else self._changes(sentence, may_count=False)
        starts = starts or gaps
        if document is not None:
            starts += self._changes(document, may_count=False)
        if not starts and sentence is None:
            ids = (column for column in range(self.layout.word) if column != self.layout.tag)
            starts = [start for column in ids for start in self._changes(column, may_count=True)]
        if not starts and len(self.rows) > LONGEST_SENTENCE:
            problem = "no empty line or column such as sentence_id ends a sentence"
            warn(Origin(self.source.name), DOUBTS, f"{problem}, so all is one document")
        edges = sorted({0, *starts, len(self.rows)})
        return (self.rows[start:end] for start, end in pairwise(edges))

    def _changes(self, column: int, may_count: bool) -> list[int]:
        """Where a column names another sentence, or starts to count tokens anew. An unnamed one
        that changes at most rows does neither."""
        is_token = {row.line for row in self.body if not self.is_conllu or conllu.is_word(row)}
        ids = [(i, row.cell(column)) for i, row in enumerate(self.rows) if row.line in is_token]
        numbers = [(i, int(number[1])) for i, own in ids if (number := NUMBER.search(own))]
        if may_count and len(numbers) == len(ids):
            steps = {i: own - last for (_, last), (i, own) in pairwise(numbers)}
            if 2 * list(steps.values()).count(1) > len(steps):
                return [i for i, step in steps.items() if step < 1]
        pairs = pairwise((i, own) for i, own in ids if own)
        changes = [i for (_, last), (i, own) in pairs if own != last]
        return [] if may_count and 2 * len(changes) > len(ids) else changes

    def _is_comment(self, row: Row, opens: bool) -> bool:
        """A sentence may open with `#`, or with a hashtag."""
        if not may_be_comment(row, self.is_table):
            return False
        if self.layout.word > 0 or COMMENT.match(row.written[0]):
            return True
        tag, is_hashtag = self.layout.tag_of(row), row.cells[0] != "#"
        if len(row.cells) != self.layout.width:
            return not (is_hashtag and tag != "O" and self._is_tag(tag))
        is_rare_label = is_hashtag and self.scheme is NO_LETTER and tag.isupper()
        is_among_tokens = not opens and (is_hashtag or "\t" in row.written[0])
        return not (self._is_tag(tag) or is_rare_label or is_among_tokens)

    def _has_token_columns(self, row: Row) -> bool:
        is_full = "\t" in row.written[0] and len(row.cells) == self.layout.width
        return is_full and self._is_tag(self.layout.tag_of(row))

    def _likely_tag(self, row: Row) -> str:
        """A space in the token may have moved it to the right."""
        tag, n_extra = self.layout.tag or 0, max(len(row.cells) - self.layout.width, 0)
        moved = row.cells[tag + 1 : tag + 1 + n_extra]
        return next(filter(LETTER_FIRST.fullmatch, moved), self.layout.tag_of(row))

    def _is_tag(self, cell: str) -> bool:
        if self.scheme is NO_LETTER:
            return cell in self.known_tags
        return cell == "O" or bool(self.scheme.fullmatch(cell))

    def _token(self, row: Row) -> Token:
        word, tag = row.cell(self.layout.word), self.layout.tag_of(row)
        if self.is_conllu:
            tag = "O" if tag == "_" or not (tag or conllu.is_word(row)) else tag
        elif not self.is_table and "\t" not in row.written[0]:
            word, tag = self._with_spaces(row) or (word, tag)
        elif not self.is_table and (self.names or word == '""""'):
            # A program that writes a header also puts quotes round a quote mark.
            word = unwrapped(word) or word
        if "\n" in word:
            warn(self._origin(row), QUOTES, "the quoted token holds a line break")
        return Token(row, word, parse_tag(tag, self.scheme, self._origin(row)))

    def _with_spaces(self, row: Row) -> tuple[str, str] | None:
        """Where spaces part the columns, extra cells are the word's before the tag, and the
        label's after it."""
        word, tag, n_extra = self.layout.word, self.layout.tag, len(row.cells) - self.layout.width
        if tag is None or tag < word or n_extra < 1:
            return None
        shifts = [n for n in range(n_extra + 1) if self._is_tag(row.cells[tag + n])]
        if not shifts and self.scheme is NO_LETTER and self.source.needs_labels:
            raise ValueError(
                f"{self._origin(row)}: in {row.written[0][:60]!r}, either the token or the label "
                "holds a space. Part the columns with tabs."
            )
        if not shifts:
            return None
        # In `Jackie O B-PER` the tag is the last, but in `Jackie B-PER O` a column may follow it.
        shift = next((n for n in shifts if row.cells[tag + n] != "O"), shifts[-1])
        label, *rest = row.cells[tag + shift : tag + n_extra + 1]
        if label != "O" and all(LABEL_WORD.fullmatch(cell) and cell != "O" for cell in rest):
            label = " ".join([label, *rest])
        return " ".join(row.cells[word : word + shift + 1]), label

    def _origin(self, row: Row) -> Origin:
        return Origin(self.source.name, row.line)
