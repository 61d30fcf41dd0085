"""CoNLL columns: a token on each line, and an empty line after each sentence."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, pairwise

from spacy.tokens import Doc
from spacy.util import get_words_and_spaces

from spacy_linclass.formats.cells import Row, usual_width
from spacy_linclass.formats.columns import column_number
from spacy_linclass.formats.data_warnings import BROKEN_TAGS, SKIPPED, Place, leave_out, warn
from spacy_linclass.formats.format import COLUMNS, Certainty, Format
from spacy_linclass.formats.records import Record, clean_label
from spacy_linclass.formats.source import Source

TAG = re.compile(r"O|([BIESLUWM])[-_](.+)")
BEGINS, ENDS = "BSUW", "ESLUW"
WORD = re.compile(r"[^ ]+")
TEXT_COMMENT = re.compile(r"#\s*text\s*=(.*)")


def looks_like_conll(source: Source) -> bool:
    return _tag_column(_rows(enumerate(source.head()))) is not None


def read_conll(source: Source) -> Iterator[Record]:
    lines = list(source.lines())
    rows = _rows(lines)
    word, tag = _columns(rows, source)
    width = usual_width(rows)
    # Where no tag has a prefix, a run of one label is an entity.
    has_prefixes = any(TAG.fullmatch(t) and t != "O" for row in rows for t in row.cells[tag:][:1])
    for _, group in groupby(lines, lambda line: _is_break(line[1])):
        words, tags, text, first = [], [], None, None
        for number, line in group:
            cells, place = _cells(line), Place(source.name, number)
            is_token = len(cells) == width and ("\t" in line or TAG.fullmatch(cells[tag]))
            if _is_break(line):
                continue
            if line.startswith("#") and not is_token:
                text = comment[1].strip() if (comment := TEXT_COMMENT.match(line)) else text
            elif len(cells) <= word or not cells[word]:
                leave_out(place, SKIPPED, "the line has no token")
            else:
                first = first or place
                words.append(cells[word])
                tags.append(_parsed(cells[tag:][:1], has_prefixes, place))
        if first:
            yield Record.of_doc(first, _doc(source, words, list(_as_iob2(tags)), text))


def _is_break(line: str) -> bool:
    return not line.strip() or line.lstrip().startswith("-DOCSTART-")


def _cells(line: str) -> list[str]:
    # Not str.split, since a token may hold a no-break space.
    line = line.rstrip(" \t\n")
    return [cell.strip(" ") for cell in line.split("\t")] if "\t" in line else WORD.findall(line)


def _rows(lines: Iterable[tuple[int, str]]) -> list[Row]:
    """The lines that surely hold tokens."""
    return [Row(n, _cells(line)) for n, line in lines if not (_is_break(line) or line[0] == "#")]


def _tag_column(rows: Sequence[Row]) -> int | None:
    """The last column that mostly holds tags, or often O: CoNLL-2003 has chunks before entities."""

    def holds_tags(column: int) -> bool:
        cells = [cell for row in rows for cell in row.cells[column:][:1]]
        return 2 * sum(map(bool, map(TAG.fullmatch, cells))) > len(rows) or 5 * cells.count(
            "O"
        ) > len(rows)

    return max(filter(holds_tags, range(1, usual_width(rows))), default=None)


def _columns(rows: Sequence[Row], source: Source) -> tuple[int, int]:
    width, options = usual_width(rows), source.options
    word, tag = column_number(options.text_column), column_number(options.label_column)
    for given, number in (options.text_column, word), (options.label_column, tag):
        if given is not None and (number is None or number >= width):
            raise ValueError(f"{source.name} has the columns 1 to {width}, and no {given!r}.")
    tag = _tag_column(rows) if tag is None else tag
    if tag is None:
        raise ValueError(
            f"{source.name}: no column holds mostly tags such as O and B-PER. Give --label-column "
            "its number, from 1, or name another --format."
        )
    # The first column may count the tokens, or name their sentence.
    firsts = [row.cells[0] for row in rows]
    n_repeats = sum(a == b for a, b in pairwise(firsts))
    is_numbered = tag > 1 and max(sum(map(str.isdigit, firsts)) / 0.9, 3 * n_repeats) > len(rows)
    return int(is_numbered or tag == 0) if word is None else word, tag


def _parsed(cells: list[str], has_prefixes: bool, place: Place) -> tuple[str, str] | None:
    """The letter and the label, or None for a tag that is unknown."""
    tag = "".join(cells)
    if match := TAG.fullmatch(tag):
        return match[1] or "O", clean_label(match[2] or "")
    if tag and not has_prefixes:
        return "I", clean_label(tag)
    warn(place, BROKEN_TAGS, f"{tag!r} is not a tag such as O or B-PER, so the token has none")
    return None


def _as_iob2(tags: Iterable[tuple[str, str] | None]) -> Iterator[str | None]:
    """One rule reads every scheme: an entity goes on unless a letter or the label says no."""
    open_label = ""
    for tag in tags:
        letter, label = tag or ("", "")
        if label:
            yield f"{'B' if letter in BEGINS or label != open_label else 'I'}-{label}"
        else:
            yield "O" if tag else None
        open_label = "" if letter in ENDS else label


def _doc(source: Source, words: list[str], tags: list[str | None], text: str | None) -> Doc:
    """Words are parted by spaces, unless a `# text =` comment shows how they stood."""
    spaces = [True] * (len(words) - 1) + [False]
    if text and "".join(text.split()) == "".join(words):
        with suppress(ValueError):
            aligned, true_spaces = get_words_and_spaces(words, text)
            spaces = true_spaces if aligned == words else spaces
    return Doc(source.vocab, words, spaces, ents=tags)  # type: ignore[arg-type]


SUFFIXES = (".conll", ".iob", ".iob2")


def certainty(source: Source) -> Certainty:
    if source.suffix == ".csv":
        return Certainty.NO
    return Certainty.SURE if source.suffix in SUFFIXES or looks_like_conll(source) else Certainty.NO


FORMATS = [Format("conll", "CoNLL columns", read_conll, certainty, SUFFIXES, COLUMNS)]
