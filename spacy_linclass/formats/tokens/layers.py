"""The columns that hold tags, and the choice among several."""

from collections.abc import Sequence

from spacy_linclass.data.faults import DOUBTS, DataWarning, NoLabelsError
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.columns import matches
from spacy_linclass.formats.rows.grid import Row, count_columns, usual_width
from spacy_linclass.formats.tokens.tags import LETTER_ALONE, Layer

CHUNKS = {"NP", "VP", "PP", "NC", "VC", "PC"}
"""The phrases that CoNLL-2003 marks before its entities."""


def token_width(rows: Sequence[Row]) -> int:
    """A label may hold a space, but O cannot."""
    return usual_width([row for row in rows if "O" in row.cells] or rows)


def tag_layers(rows: Sequence[Row]) -> dict[int, Layer]:
    """The columns that mostly hold tags, or often O."""
    width = token_width(rows)

    def holds_tags(column: int, layer: Layer) -> bool:
        are_lettered = 2 * layer.n_lettered > len(rows)
        if column == 0:  # where a line of prose may begin with O
            return are_lettered and layer.marks_spans
        return are_lettered or 5 * layer.n_outside > len(rows)

    layers = {i: Layer(cells) for i, cells in sorted(count_columns(rows).items()) if i < width}
    return {i: layer for i, layer in layers.items() if holds_tags(i, layer)}


def outer_layer(
    file: str, names: Sequence[str], layers: dict[int, Layer]
) -> tuple[int, list[DataWarning]]:
    """The column of tags to read. Of several, the one that the others could be nested in."""
    if not layers:
        raise NoLabelsError(
            f"{file}: no column holds mostly tags such as O and B-PER. Give --label-column its "
            "number, from 1, or name another --format."
        )
    labels = {column: layer.labels for column, layer in layers.items()}

    def preference(column: int) -> tuple[bool, ...]:
        """Chunks, word boundaries and empty layers give way to entities."""
        layer = layers[column]
        has_types = layer.scheme.pattern != LETTER_ALONE.pattern
        is_named = bool(matches(names[column : column + 1], None, ("tag", "label")))
        is_chunks = not CHUNKS.isdisjoint(map(str.upper, layer.labels))
        return not is_chunks, bool(layer.labels), layer.n_outside > 0, has_types, is_named

    best = max(map(preference, layers))
    # Identical columns count once.
    distinct = {frozenset(layers[i].cells.items()): i for i in layers if preference(i) == best}
    candidates = distinct.values()
    outer, last = max(candidates, key=lambda column: labels[column].total()), max(candidates)

    def is_sparse(column: int) -> bool:
        return 2 * labels[column].total() < labels[outer].total()

    def may_be_nested(column: int) -> bool:
        is_fewer = labels[column].total() < labels[outer].total()
        return is_fewer and bool(labels[column] & labels[outer])

    def flag(column: int) -> str:
        return f"--label-column {column + 1} ({', '.join(sorted(labels[column])[:3])})"

    if all(is_sparse(i) and (i < outer or may_be_nested(i)) for i in candidates if i != outer):
        chosen = outer
    elif not (names or is_sparse(last) or may_be_nested(last)):
        chosen = last  # where the CoNLL tasks put the tags to learn
    else:
        choices = " or ".join(map(flag, candidates))
        raise ValueError(f"{file} has several columns of tags. Say which: {choices}.")
    problem = f"the tags of column {chosen + 1} are read, and not those of column"
    return chosen, [
        DataWarning(Origin(file), DOUBTS, f"{problem} {i + 1}; {flag(i)} reads only those")
        for i in sorted(set(candidates) - {chosen})
    ]
