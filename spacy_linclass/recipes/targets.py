"""Labels as scikit-learn's users hold them, to `doc.cats` and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

SINGLE, LISTS, INDICATORS = "single", "lists", "indicators"
"""A label for each text; a list of labels for each; or a row of 0 and 1."""

PLAIN = (str, int, float, bool)
SEVERAL = (list, tuple, set, frozenset, np.ndarray)


@dataclass(frozen=True)
class Targets:
    """The classes in their own types and in sorted order, and the form that they came in."""

    classes: list[Any]
    form: str

    @classmethod
    def of(cls, labels: Any) -> "Targets":
        form, rows = true_classes(labels)
        if form == INDICATORS:
            return cls(list(range(len(as_list(labels)[0]))), form)
        classes = {label for row in rows for label in row}
        if len({isinstance(label, str) for label in classes}) > 1:
            raise ValueError("The labels mix strings with numbers. Make them all of one type.")
        return cls(sorted(classes), form)

    @property
    def names(self) -> list[str]:
        """spaCy's labels are strings."""
        return list(map(str, self.classes))

    def cats(self, labels: Any) -> list[dict[str, float]]:
        name_of = dict(zip(self.classes, self.names, strict=True))
        false = {} if self.form == SINGLE else dict.fromkeys(self.names, 0.0)
        return [false | {name_of[x]: 1.0 for x in row} for row in true_classes(labels)[1]]

    def answers(self, is_true: NDArray[np.bool_]) -> Any:
        """From texts by classes, to several labels a text in the form of the training labels."""
        if self.form == INDICATORS:
            return is_true.astype(int)
        return [[self.classes[k] for k in np.flatnonzero(row)] for row in is_true]


def as_list(values: Any) -> list[Any]:
    """Also from a sparse matrix or a pandas object. A table of one column gives that column."""
    if isinstance(values, str | bytes):
        raise TypeError(f"Give a list, such as [{values[:30]!r}], and not one string.")
    if not hasattr(values, "shape"):
        return list(values)
    array = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    return list((array[:, 0] if array.shape[1:] == (1,) else array).tolist())


def true_classes(labels: Any) -> tuple[str, list[list[Any]]]:
    """The form of the labels, and the true classes of each text."""
    given = as_list(labels)
    is_several = [isinstance(row, SEVERAL) for row in given]
    if any(is_several) and not all(is_several):
        number = is_several.index(False)
        raise ValueError(
            f"Some texts have a list of labels, but text {number} has {given[number]!r}. Give each "
            "a list, and [] for none."
        )
    rows = [
        [_checked(label, number) for label in (row if is_several[0] else [row])]
        for number, row in enumerate(given)
    ]
    # As lists of labels, such rows would say nothing: each would hold 0, 1 or both.
    lengths = set(map(len, rows))
    if len(lengths) == 1 < min(lengths) and all(x in (0, 1) for row in rows for x in row):
        return INDICATORS, [np.flatnonzero(row).tolist() for row in rows]
    return LISTS if any(is_several) else SINGLE, rows


def _checked(label: Any, number: int) -> Any:
    plain = label.item() if isinstance(label, np.generic) else label
    if not isinstance(plain, PLAIN) or plain != plain or plain == "":
        raise ValueError(
            f"Text {number} has the label {label!r}. A label is a string that is not empty, a "
            "number, or True or False. Leave out the texts that have none."
        )
    return plain
