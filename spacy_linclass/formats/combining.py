"""The gold of one or more files as one data set: what a row does not say is false, or unknown."""

from collections.abc import Iterator, Mapping, Sequence

from spacy_linclass.data.categories import Cats, true_labels
from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record

MAX_SINGLE_LABEL_VALUES = 2_000_000
"""Documents times labels, at 70 bytes each. Above it, `cats` holds only the true label."""
MAX_MULTI_LABEL_VALUES = 30_000_000
"""The same where false and unknown must be told apart. Above it, the data is refused."""


def completed_cats(files: Sequence[Sequence[Record]]) -> Iterator[Cats]:
    """A label that a row does not name is false, unless the data is multi-label and the row's file
    says "false" elsewhere: then it is unknown."""
    by_file = [[record.cats for record in file if record.cats is not None] for file in files]
    everything = [cats for given in by_file for cats in given]
    n_cells = len(everything) * len(_all_false(everything))
    is_exclusive = _is_exclusive(everything)
    for file, given in zip(files, by_file, strict=True):
        lists_true_only = all(len(true_labels(cats)) == len(cats) for cats in given)
        if is_exclusive and n_cells > MAX_SINGLE_LABEL_VALUES:
            rest = {}  # one true label says it all
        elif lists_true_only or is_exclusive:
            rest = _all_false(everything)
            _check_size(len(everything), len(rest))
        else:
            rest = _all_false(given) if _is_exclusive(given) else {}
        yield from ({} if record.cats is None else rest | record.cats for record in file)


def warn_of_unmarked_fields(files: Mapping[str, Sequence[Record]]) -> None:
    """Unlike a category, an entity label cannot be unknown in a text whose others are known."""
    fields = {
        name: {mention.label for record in file for mention in record.mentions or ()}
        for name, file in files.items()
    }
    for name, own in fields.items():
        if own and (lacking := sorted(set().union(*fields.values()) - own)):
            problem = f"no text marks {', '.join(lacking)}, so the tagger learns that there is none"
            warn(Origin(name), DOUBTS, f"{problem} in them. --fields keeps only some labels")


def _check_size(n_documents: int, n_labels: int) -> None:
    if n_documents * n_labels > MAX_MULTI_LABEL_VALUES:
        raise ValueError(
            f"{n_documents:,} multi-label documents by {n_labels:,} labels pass the limit "
            f"of {MAX_MULTI_LABEL_VALUES:,} values. Merge rare labels, or split them among "
            "components."
        )


def _is_exclusive(given: Sequence[Cats]) -> bool:
    return all(len(true_labels(cats)) == 1 for cats in given)


def _all_false(given: Sequence[Cats]) -> Cats:
    return dict.fromkeys(sorted({label for cats in given for label in cats}), 0.0)
