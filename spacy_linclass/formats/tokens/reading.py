"""Rows with a token each, in CoNLL, CSV or a workbook, to sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from spacy_linclass.data.faults import QUOTES, SKIPPED, leave_out, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.plan import Plan
from spacy_linclass.formats.rows.grid import Row, unwrapped
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tokens import conllu
from spacy_linclass.formats.tokens.conllu import Token
from spacy_linclass.formats.tokens.sentences import Break, sentences
from spacy_linclass.formats.tokens.tags import NO_LETTER, Scheme, parsed, read_tag, spells, tagged

TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")
COMMENT = re.compile(r"#\s*[\w.]+\s*= ")
LABEL_WORD = re.compile(r"[^\W\d_]+(?:[-/'][^\W\d_]+)*|[&/]")
"""After a tag, this goes on with its label. Anything else, such as an id, is a further column."""


@dataclass(frozen=True)
class Layout:
    """Where the token and its tag stand. Columns are counted from 0."""

    is_table: bool
    """Whether cells are quoted as in CSV. If not, `row.written` holds the whole line."""
    header: Row | None
    width: int
    word: int
    tag: int | None
    key: str | None
    """The tag's key, if its column holds CoNLL-U's pairs."""
    misc: int | None
    """The column of those pairs, in CoNLL-U. It is None in any other file."""

    def tag_of(self, row: Row) -> str:
        if self.tag is None:
            return "O"
        cell = row.cell(self.tag)
        return cell if self.key is None else conllu.pairs_of(cell).get(self.key, "O")

    def is_word(self, row: Row) -> bool:
        return not may_be_comment(row, self.is_table) and (self.misc is None or conllu.is_word(row))


def may_be_comment(row: Row, is_table: bool) -> bool:
    return row.cells[0].startswith("#") and not (is_table and row.cells[1:])


def below(header: Row | None, rows: Sequence[Row]) -> Sequence[Row]:
    return [x for x in rows if x.line > header.line and x.cells != header.cells] if header else rows


@dataclass(frozen=True, kw_only=True)
class TokenPlan(Plan):
    """Each sentence is a document."""

    grid: Callable[[Source], Sequence[Row]]
    layout: Layout
    breaks: tuple[Break, ...]
    scheme: Scheme
    known_tags: frozenset[str]
    """Those of the regular rows. Where tags have no letter, nothing else tells them from words."""
    bracket_label: int | None
    """Which field of a bracket is its label, if entities are in CoNLL-U's brackets."""

    def read(self, source: Source) -> Iterator[Record]:
        rows = below(self.layout.header, source.once(self.grid))
        for sentence in sentences(rows, self.breaks, self.layout.is_word):
            tokens, text = self._tokens(sentence, source.name)
            if (misc := self.layout.misc) is not None:
                if self.bracket_label is not None:
                    tokens = list(conllu.with_brackets(tokens, misc, self.bracket_label))
                tokens = list(conllu.surface_tokens(tokens))
                if not (text and spells(text, [token.word for token in tokens])):
                    text = conllu.text_of(tokens, misc)
            if tokens:
                words, tags = [token.word for token in tokens], [token.tag for token in tokens]
                record = tagged(Origin(source.name, tokens[0].row.line), words, tags, text)
                yield record if self.has_gold else record._replace(mentions=None)

    def _tokens(self, sentence: Sequence[Row], file: str) -> tuple[list[Token], str | None]:
        """With the sentence's text, if a comment gives it."""
        tokens: list[Token] = []
        text = None
        for row in sentence:
            origin = Origin(file, row.line)
            if self._is_comment(row, opens=not tokens):
                comment = TEXT_COMMENT.match(row.written[0])
                text = comment[1].strip() if comment else text
                is_full = "\t" in row.written[0] and len(row.cells) == self.layout.width
                if is_full and self._is_tag(self.layout.tag_of(row)):
                    leave_out(origin, SKIPPED, "the # makes the line a comment")
            elif row.cell(self.layout.word):
                tokens.append(self._token(row, origin))
            else:
                leave_out(origin, SKIPPED, "the line has no token")
        return tokens, text

    def _is_comment(self, row: Row, opens: bool) -> bool:
        """A sentence may open with `#`, or with a hashtag."""
        if row.cells[0] == "#" and self.layout.word > 0 and len(row.cells) < self.layout.width:
            return True
        if not may_be_comment(row, self.layout.is_table):
            return False
        if self.layout.word > 0 or COMMENT.match(row.written[0]):
            return True
        tag, is_hashtag = self.layout.tag_of(row), row.cells[0] != "#"
        if len(row.cells) != self.layout.width:
            return not (is_hashtag and tag != "O" and self._is_tag(tag))
        is_rare_label = is_hashtag and self.scheme is NO_LETTER and tag.isupper()
        is_among_tokens = not opens and (is_hashtag or "\t" in row.written[0])
        return not (self._is_tag(tag) or is_rare_label or is_among_tokens)

    def _is_tag(self, cell: str) -> bool:
        if self.scheme is NO_LETTER:
            return cell in self.known_tags
        return parsed(cell, self.scheme) is not None

    def _token(self, row: Row, origin: Origin) -> Token:
        layout = self.layout
        word, tag = row.cell(layout.word), layout.tag_of(row)
        if layout.misc is not None:
            is_blank = tag in ("_", "*") or not (tag or conllu.is_word(row))
            tag = "O" if is_blank or self.bracket_label is not None else tag
        elif not layout.is_table and "\t" not in row.written[0]:
            word, tag = self._with_spaces(row, origin) or (word, tag)
        elif not layout.is_table and (layout.header or word == '""""'):
            # A program that writes a header also puts quotes round a quote mark.
            word = unwrapped(word) or word
        if "\n" in word:
            warn(origin, QUOTES, "the quoted token holds a line break")
        return Token(row, word, read_tag(tag, self.scheme, origin))

    def _with_spaces(self, row: Row, origin: Origin) -> tuple[str, str] | None:
        """Where spaces part the columns, extra cells are the word's before the tag, and the
        label's after it."""
        word, tag, n_extra = self.layout.word, self.layout.tag, len(row.cells) - self.layout.width
        if tag is None or tag < word or n_extra < 1:
            return None
        shifts = [n for n in range(n_extra + 1) if self._is_tag(row.cells[tag + n])]
        if not shifts and self.scheme is NO_LETTER and self.request.needs_labels:
            raise ValueError(
                f"{origin}: in {row.written[0][:60]!r}, either the token or the label holds a "
                "space. Part the columns with tabs."
            )
        if not shifts:
            return None
        # In `Jackie O B-PER` the tag is the last, but in `Jackie B-PER O` a column may follow it.
        shift = next((n for n in shifts if row.cells[tag + n] != "O"), shifts[-1])
        label, *rest = row.cells[tag + shift : tag + n_extra + 1]
        if label != "O" and all(LABEL_WORD.fullmatch(cell) and cell != "O" for cell in rest):
            label = " ".join([label, *rest])
        return " ".join(row.cells[word : word + shift + 1]), label
