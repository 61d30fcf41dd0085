"""The gold of one or more files as one data set: what a row does not say is false, or unknown."""

from collections.abc import Iterator, Sequence

from spacy_linclass.data.categories import Cats, are_exclusive, true_labels
from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.plan import Reading
from spacy_linclass.messages import first_few

MAX_SINGLE_LABEL_VALUES = 2_000_000
"""Documents times labels, at 70 bytes each. Above it, `cats` holds only the true label."""
MAX_MULTI_LABEL_VALUES = 30_000_000
"""The same where false and unknown must be told apart. Above it, the data is refused."""


def completed_cats(readings: Sequence[Reading]) -> Iterator[Cats]:
    """A label that a row does not name is false, unless the data is multi-label and the row's file
    says which labels are false: then it is unknown."""
    by_file = [[x.cats for x in each.records if x.cats is not None] for each in readings]
    everything = [cats for given in by_file for cats in given]
    n_cells = len(everything) * len(_all_false(everything))
    is_exclusive = are_exclusive(everything)
    for reading, given in zip(readings, by_file, strict=True):
        if is_exclusive and n_cells > MAX_SINGLE_LABEL_VALUES:
            rest = {}  # one true label says it all
        elif is_exclusive or not _says_what_is_false(reading, given):
            rest = _all_false(everything)
            _check_size(len(everything), len(rest))
        else:
            rest = _all_false(given) if are_exclusive(given) else {}
        yield from ({} if x.cats is None else rest | x.cats for x in reading.records)


def _says_what_is_false(reading: Reading, given: Sequence[Cats]) -> bool:
    """A stray 0 does not: most labels, and a fair share of the rows, must have one."""
    false = [cats.keys() - true_labels(cats) for cats in given]
    labels, are_false = _all_false(given), set[str]().union(*false)
    is_usual = 2 * len(are_false) >= len(labels) and 4 * sum(map(bool, false)) > len(given)
    if reading.plan.asks_each_label or is_usual or all(len(x) == len(labels) for x in given):
        return bool(are_false) or reading.plan.asks_each_label
    if are_false:
        problem = f"the file lists true labels, and a false one only for {first_few(are_false)}"
        warn(Origin(reading.name), DOUBTS, f"{problem}, so a label that a row lacks is false")
    return False


def _check_size(n_documents: int, n_labels: int) -> None:
    if n_documents * n_labels > MAX_MULTI_LABEL_VALUES:
        raise ValueError(
            f"{n_documents:,} multi-label documents by {n_labels:,} labels pass the limit "
            f"of {MAX_MULTI_LABEL_VALUES:,} values. Merge rare labels, or split them among "
            "components."
        )


def _all_false(given: Sequence[Cats]) -> Cats:
    return dict.fromkeys(sorted({label for cats in given for label in cats}), 0.0)
