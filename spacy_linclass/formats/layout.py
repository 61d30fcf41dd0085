"""Which of a table's columns hold the text, the labels, the features and the id."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spacy_linclass.data.faults import DOUBTS, NoLabelsError, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.cells import Row, count_columns, usual_width
from spacy_linclass.formats.columns import (
    LABEL_NAMES,
    ROW_NUMBER,
    TEXT_NAMES,
    as_list,
    column_number,
    describe_columns,
    distinct_names,
    matches,
    named,
    plain_name,
    positions,
)
from spacy_linclass.formats.header import check_first_row, first_full_row
from spacy_linclass.formats.label_cells import holds_flags
from spacy_linclass.formats.named_rows import check_columns
from spacy_linclass.formats.source import Source


@dataclass(frozen=True)
class Layout:
    """A table's header, and which of its columns, from 0, hold what."""

    header: Row | None
    width: int
    text: dict[str, int]
    labels: list[int]
    features: dict[str, int]
    """These and the text columns are keyed by the name under which a model knows them."""
    id: int | None

    @property
    def names(self) -> list[str]:
        return distinct_names(self.header.cells if self.header else [], self.width)

    @property
    def unused(self) -> list[str]:
        used = {*self.text.values(), *self.labels, *self.features.values(), self.id}
        return [name for i, name in enumerate(self.names) if i not in used]

    def __str__(self) -> str:
        names = dict(enumerate(map(repr, self.header.cells if self.header else ())))
        roles = self.text.values(), self.labels, self.features.values()
        return describe_columns("column", *([str(names.get(i, i + 1)) for i in x] for x in roles))


def find_layout(source: Source, header: Row | None, rows: Sequence[Row]) -> Layout:
    """Flags decide first, then a model's columns, then the usual names, then what is left over."""
    options = source.options
    names = header.cells if header else []
    body = [row for row in rows if not header or (row.line > header.line and row.cells != names)]
    width = max(len(names), usual_width([header, *body] if header else body))
    if header and len(names) < width:
        _check_narrow_header(source, header, body)
    shown = header or first_full_row(rows)
    cells = ", ".join(repr(cell[:30]) for cell in shown.cells[:20])

    def refusal(problem: str, *roles: str) -> ValueError:
        flags = " and ".join(f"--{role}-column" for role in roles)
        caveat = "" if header else " With numbers, add --header if that line names the columns."
        return ValueError(
            f"{source.name}: {problem}. Line {shown.line} holds {cells}. Give {flags} a name, or a "
            f"number from 1.{caveat}"
        )

    def column(role: str, given: str | int | None, usual: Sequence[str] = ()) -> list[int]:
        if given is None:
            free = ["" if i in features.values() else name for i, name in enumerate(names)]
            found = matches(free, None, usual) or matches(names, None, usual)
        else:
            found = _pointed_at(source, names, width, given)
        if len(found) > 1:
            raise refusal(f"several columns could be the {role}", role)
        if given is not None and not found:
            if given in (*source.model_columns.text, *source.model_columns.features):
                check_columns(dict.fromkeys(shown.cells), [str(given)], source.name)
            raise refusal(f"there is no column {given!r}", role)
        return found

    def by_name(role: str, wanted: Sequence[str | int]) -> dict[str, int]:
        """A column that is pointed at twice keeps its first name."""
        found: dict[int, str] = {}
        for given in wanted:
            [i] = column(role, given)
            is_name = column_number(given) is None or given in source.model_columns.features
            found.setdefault(i, str(given) if is_name else _name_of(names, i))
        return {name: i for i, name in found.items()}

    features = by_name("feature", source.feature_columns)
    text_names = by_name("text", source.text_columns or _known_text(source, names, body))
    texts = list(text_names.values()) or column("text", None, TEXT_NAMES)
    if source.needs_labels:
        wanted = _listed(options.label_column, names)
        labels = [i for given in wanted for i in column("label", given, LABEL_NAMES)]
    else:
        labels = matches(names, None, LABEL_NAMES)
    has_id = options.id_column is not None
    ids = column("id", options.id_column) if has_id else matches(names, "id", ())
    numbering = (i for i, name in enumerate(names) if ROW_NUMBER.fullmatch(name))
    taken = {*texts, *labels, *features.values(), *ids, *numbering}
    others = [i for i in range(width) if i not in taken]
    if header and not labels:
        labels = _flag_columns(source, header, count_columns(body), others)
        others = sorted(set(others) - set(labels))
    if not texts and len(labels) > 1:
        texts = [i for i in others if plain_name(shown.cell(i)).endswith("text")]
        texts = texts if len(texts) == 1 else []
    if len(others) == 1 and (header or texts or labels):
        texts, labels = (texts, labels or others) if texts else (others, labels)
    labels = labels if source.needs_labels else []
    if roles := ["text"] * (not texts) + ["label"] * (source.needs_labels and not labels):
        problem = f"no header tells which column is the {' and which the '.join(roles)}"
        error = refusal(problem, *roles)
        raise NoLabelsError(*error.args) if "label" in roles else error
    for role, columns in (("the text", texts), ("a feature", list(features.values()))):
        if both := [i for i in columns if i in labels]:
            raise ValueError(
                f"{source.name}: column {both[0] + 1} cannot be both {role} and the label. "
                "--label-column names another."
            )
    for text in texts if len(names) < width else ():
        _check_run_ons(source, body, text)
    if labels and not header:
        check_first_row(source, rows, texts[0], labels[0])
    text_names = text_names or {_name_of(names, i): i for i in texts}
    return Layout(header, width, text_names, labels, features, next(iter(ids), None))


def _pointed_at(source: Source, names: Sequence[str], width: int, given: str | int) -> list[int]:
    """A number is a position, unless it is both the name of a model's column and in the header."""
    is_from_model = given in (*source.model_columns.text, *source.model_columns.features)
    is_given = given in (*as_list(source.options.text_column), source.options.label_column)
    if (is_from_model and not is_given and given in names) or column_number(given) is None:
        return named(names, given)
    return positions(names, width, given) or named(names, given)


def _known_text(source: Source, names: Sequence[str], body: Sequence[Row]) -> list[str]:
    """The model's text column, if this table has it. Its number is trusted only where there is no
    header, and no other column holds phrases."""
    if names or not source.known_text:
        return [name for name in source.known_text if len(named(names, name)) == 1]
    phrases = Counter(i for row in body for i, cell in enumerate(row.cells) if " " in cell)
    found = [str(i + 1) for i, n_rows in phrases.items() if 2 * n_rows > len(body)]
    return found if found == list(source.known_text) else []


def _name_of(names: Sequence[str], column: int) -> str:
    """Its number, if it has no name that tells it from the others."""
    name = "".join(names[column : column + 1])
    return name if name and names.count(name) == 1 else str(column + 1)


def _listed(given: str | int | None, names: Sequence[str]) -> Sequence[str | int | None]:
    """Commas part several columns, unless they are part of one's name."""
    if not isinstance(given, str) or matches(names, given, ()):
        return [given]
    return [part.strip() for part in given.split(",")]


def _flag_columns(
    source: Source, header: Row, values: dict[int, Counter[str]], columns: Sequence[int]
) -> list[int]:
    """The columns of true and false, if there are several. A single one is a label column."""
    flags = [i for i in columns if header.cell(i) and holds_flags(values[i])]
    if len(flags) < 2:
        return []
    others = sorted(set(columns) - set(flags)) if source.needs_labels else []
    for i in others:
        if holds_flags(values[i], share=0.4):
            problem = f"the column {header.cell(i)!r} holds more than true and false"
            advice = "--label-column can list it with the others"
            warn(Origin(source.name), DOUBTS, f"{problem}, and is no label; {advice}")
    if candidates := [i for i in others if _could_be_labels(values[i])]:
        raise ValueError(
            f"{source.name}: the labels could be in one column, or be the names of several. Say "
            f"which: --label-column {header.cell(candidates[0])!r} or --label-column "
            f"{','.join(map(header.cell, flags))!r}."
        )
    return flags


def _could_be_labels(values: Counter[str]) -> bool:
    """Whether a few short names recur."""
    are_names = all(len(value.split()) < 3 and value[0].isalpha() for value in values)
    return are_names and 2 <= len(values) <= min(values.total() / 2, 100)


def _check_narrow_header(source: Source, header: Row, body: Sequence[Row]) -> None:
    """Refuse rows that are wider than their header, which unquoted commas are the usual cause of.

    Columns that were given by number pass if the rows are numbered, or regular with few labels.
    """
    width = usual_width(body)
    is_regular = all(len(row.cells) == width and not row.run_ons for row in body)
    if (label := column_number(source.options.label_column)) is not None:
        is_regular &= 2 * len({row.cell(label) for row in body}) <= len(body)
    is_numbered = all(row.cells[0].isdigit() for row in body)
    has_numbers = any(column_number(given) is not None for given in source.text_columns)
    if not (has_numbers and (is_regular or is_numbered)):
        numbers = " Or, as the rows are numbered, give --text-column and --label-column numbers."
        raise ValueError(
            f"{source.name}: most rows have {width} cells, but the header has {len(header.cells)}. "
            f"Put quotes round texts that hold the delimiter, or name every column."
            f"{numbers * is_numbered}"
        )


def _check_run_ons(source: Source, body: Sequence[Row], text: int) -> None:
    """Without a name for each column, the usual width may itself come from commas in texts."""
    width = usual_width(body)
    usual = [row for row in body if len(row.cells) == width]
    split = [row for row in usual if text in row.run_ons]
    if 2 * len(split) > len(usual):
        first, rest = split[0].cells[text : text + 2]
        raise ValueError(
            f"{source.name}, line {split[0].line}: the text {first[-30:]!r} seems to go on in the "
            f"next cell, {rest[:30]!r}. Put quotes round texts that hold the delimiter, or part "
            "the columns with tabs."
        )
