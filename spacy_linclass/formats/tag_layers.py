"""The columns that hold tags, and the choice among several."""

from collections import Counter
from collections.abc import Sequence

from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.cells import Row, count_columns, usual_width
from spacy_linclass.formats.columns import matches
from spacy_linclass.formats.source import Source
from spacy_linclass.formats.tags import LETTER_ALONE, NO_LETTER, scheme_of

CHUNKS = {"NP", "VP", "PP", "NC", "VC", "PC"}
"""The phrases that CoNLL-2003 marks before its entities."""


def token_width(rows: Sequence[Row]) -> int:
    """A label may hold a space, but O cannot."""
    return usual_width([row for row in rows if "O" in row.cells] or rows)


def tag_layers(rows: Sequence[Row]) -> dict[int, Counter[str]]:
    """The columns that mostly hold tags, or often O, each with the count of its tags."""
    width = token_width(rows)

    def holds_tags(column: int, tags: Counter[str]) -> bool:
        are_lettered = 2 * count_lettered(tags) > len(rows)
        if column == 0:  # where a line of prose may begin with O
            return are_lettered and "O" in tags and any(tag[:2] in ("B-", "I-") for tag in tags)
        return column < width and (are_lettered or 5 * tags["O"] > len(rows))

    return {i: tags for i, tags in sorted(count_columns(rows).items()) if holds_tags(i, tags)}


def count_lettered(tags: Counter[str]) -> int:
    """The tags that are O, or have a letter such as B."""
    scheme = scheme_of(tags.elements())
    lettered = (n for tag, n in tags.items() if scheme is not NO_LETTER and scheme.fullmatch(tag))
    return tags["O"] + sum(lettered)


def outer_layer(
    source: Source, names: Sequence[str], layers: dict[int, Counter[str]]
) -> int | None:
    """The column of tags to read. Of several, the one that the others could be nested in."""
    if not source.needs_labels:
        return max(layers, default=None)
    if not layers:
        raise ValueError(
            f"{source.name}: no column holds mostly tags such as O and B-PER. Give --label-column "
            "its number, from 1, or name another --format."
        )
    labels = {column: _labels(tags) for column, tags in layers.items()}

    def preference(column: int) -> tuple[bool, ...]:
        """Chunks, word boundaries and empty layers give way to entities."""
        has_types = scheme_of(layers[column].elements()) is not LETTER_ALONE
        is_named = bool(matches(names[column : column + 1], None, ("tag", "label")))
        is_chunks = not CHUNKS.isdisjoint(labels[column])
        return not is_chunks, bool(labels[column]), "O" in layers[column], has_types, is_named

    best = max(map(preference, layers))
    # Identical columns count once.
    candidates = {frozenset(layers[i].items()): i for i in layers if preference(i) == best}.values()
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
        raise ValueError(f"{source.name} has several columns of tags. Say which: {choices}.")
    for column in sorted(set(candidates) - {chosen}):
        problem = f"the tags of column {chosen + 1} are read, and not those of column {column + 1}"
        warn(Origin(source.name), DOUBTS, f"{problem}; {flag(column)} reads only those")
    return chosen


def _labels(tags: Counter[str]) -> Counter[str]:
    scheme = scheme_of(tags.elements())
    found = (scheme.fullmatch(tag) for tag in tags.elements() if tag not in ("O", "_", "-"))
    return Counter(match["label"] for match in found if match)
