"""Label Studio's CSV and TSV: the rows of its minimal export, with JSON inside the cells."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from spacy_linclass.data.faults import SKIPPED, leave_out
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats import label_studio
from spacy_linclass.formats.cells import Row
from spacy_linclass.formats.columns import TEXT_NAMES, matches, plain_name, positions
from spacy_linclass.formats.drafts import BadRow, records_of
from spacy_linclass.formats.source import ReadOptions, Source
from spacy_linclass.formats.table_rows import cells_by_name, fitting_rows


def is_export(header: Row) -> bool:
    return label_studio.is_minimal(dict.fromkeys(_names(header)))


def read_export(
    source: Source, header: Row, rows: Iterable[Row], delimiter: str
) -> Iterator[Record]:
    names = _names(header)
    source.details = "from Label Studio"
    fitting = list(fitting_rows(source, header, len(names), rows, delimiter))
    source.options = _with_names(source, names)
    texts = {names[i] for i in matches(names, source.text_column, TEXT_NAMES)}
    answers = _answer_columns(source, names, fitting) or (
        set(names) - texts - set(label_studio.BOOKKEEPING)
    )
    kept = {*texts, *answers, *label_studio.BOOKKEEPING} if texts else set(names)
    if len(answers) == 1 and texts:
        source.options = replace(source.options, label_column=min(answers))
    tasks = []
    for row in fitting:
        task = {name: cell for name, cell in cells_by_name(row, names).items() if name in kept}
        tasks.append((Origin(source.name, row.line), task))
    latest = label_studio.latest_only(tasks) if source.needs_labels else tasks
    drafts = []
    for origin, task in latest:
        try:
            drafts.append(label_studio.draft_of_minimal(task, origin, source))
        except BadRow as error:
            leave_out(origin, SKIPPED, str(error))
    has_spans = any(draft.marks for draft in drafts)
    for draft in drafts:
        if not has_spans:
            draft.record = replace(draft.record, text=draft.record.text.strip())
        elif draft.is_reviewed and draft.marks is None:
            draft.marks = []
    return records_of(drafts, source)


def _names(header: Row) -> list[str]:
    """The header's names, with Label Studio's own columns spelled as it spells them."""
    spelled = {plain_name(name): name for name in label_studio.BOOKKEEPING}
    return [
        name if (own := spelled.get(plain_name(name), name)) in header.cells else own
        for name in header.cells
    ]


def _with_names(source: Source, names: list[str]) -> ReadOptions:
    """A column that the user gave by its number is a key to the reader of JSON."""

    def name(given: str | int | None) -> str | None:
        found = positions(names, len(names), given)
        if given is not None and not found:
            raise ValueError(f"{source.name} has no column {given!r}. It has {', '.join(names)}.")
        return names[found[0]] if found else None

    text, label = name(source.text_column), name(source.options.label_column)
    return replace(source.options, text_column=text, label_column=label)


def _answer_columns(source: Source, names: list[str], rows: list[Row]) -> set[str]:
    """The columns of annotation, which have a usual name or hold JSON results."""
    is_result = label_studio.RESULT.match
    results = [i for i in range(len(names)) if any(is_result(row.cell(i)) for row in rows)]
    answers = matches(names, source.options.label_column, label_studio.ANSWER_NAMES) + results
    return {names[i] for i in answers}
