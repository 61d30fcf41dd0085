"""Labels as scikit-learn's users hold them, to `doc.cats` and back."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spacy_linclass.data.categories import Cats

SINGLE, LISTS, INDICATORS = "single", "lists", "indicators"
"""A label for each text; a list of labels for each; or a row of 0 and 1."""

PLAIN = (str, int, float, bool)
SEVERAL = (list, tuple, set, frozenset, np.ndarray)

Rows = list[list[Any]]


@dataclass(frozen=True)
class Targets:
    """The classes in their own types and in sorted order, and the form that they came in."""

    classes: list[Any]
    form: str

    @classmethod
    def read(cls, labels: Any) -> tuple["Targets", Rows]:
        """From labels to train on. Also the true classes of each text."""
        form, rows = _read(labels)
        if form == INDICATORS:
            return cls(list(range(len(rows[0]))), form), _columns_marked(rows)
        classes = {label for row in rows for label in row}
        if len({isinstance(label, str) for label in classes}) > 1:
            raise ValueError("The labels mix strings with numbers. Make them all of one type.")
        if len(classes) > 2:  # two values are no scale, whatever they are
            _check_discrete(classes)
        return cls(sorted(classes), form), rows

    @classmethod
    def read_partly(cls, labels: Any, listed: Collection[Any]) -> tuple["Targets", list[Cats]]:
        """From labels of which some are None or NaN, and the classes that a teacher is to give.
        Also each text's `cats`, which are empty where it has no label."""
        given = as_list(labels)
        is_labelled = [not (x is None or (isinstance(x, float) and math.isnan(x))) for x in given]
        targets, rows = cls([], SINGLE), list[list[Any]]()
        if any(is_labelled):
            targets, rows = cls.read(list(compress(given, is_labelled)))
        if listed:
            # A file spells all classes as strings.
            own = dict(zip(targets.names, targets.classes, strict=True))
            if strangers := own.keys() - set(map(str, listed)):
                raise ValueError(
                    f"The label {min(strangers)!r} is not among `labels`. Add it there."
                )
            classes = [own.get(str(each), each) for each in listed]
            targets = cls(cls.read(classes)[0].classes, targets.form)
        cats = iter(targets.cats(rows))
        return targets, [next(cats) if each else {} for each in is_labelled]

    def class_sets(self, labels: Any) -> list[set[Any]]:
        """From labels to score, which must be of the kind of these classes."""
        form, rows = _read(labels, expects_lists=self.form == LISTS)
        if form == INDICATORS:
            if self.form == INDICATORS and len(rows[0]) != len(self.classes):
                raise ValueError(
                    f"The labels have {len(rows[0])} columns, but {len(self.classes)} in training."
                )
            rows = _columns_marked(rows)
        unseen = {label for row in rows for label in row}.difference(self.classes)
        for label in sorted(unseen, key=str):
            if isinstance(label, str) != isinstance(self.classes[0], str):
                raise ValueError(
                    f"The label {label!r} can equal none of the model's classes, such as "
                    f"{self.classes[0]!r}: a string is never a number. Give the labels the type "
                    "of `classes_`."
                )
        _check_discrete(unseen)
        return list(map(set, rows))

    @property
    def names(self) -> list[str]:
        """spaCy's labels are strings."""
        return list(map(str, self.classes))

    def name_of(self, label: Any) -> str:
        """The name of the class that equals it, so 1 finds True and 1.0. Else its own."""
        return str(next((each for each in self.classes if each == label), label))

    def cats(self, true_classes: Rows) -> list[dict[str, float]]:
        name_of = dict(zip(self.classes, self.names, strict=True))
        false = {} if self.form == SINGLE else dict.fromkeys(self.names, 0.0)
        return [false | {name_of[x]: 1.0 for x in row} for row in true_classes]

    def answers(self, is_true: NDArray[np.bool_]) -> Any:
        """From texts by classes, to several labels a text in the form of the training labels."""
        if self.form == INDICATORS:
            return is_true.astype(int)
        return [[self.classes[k] for k in np.flatnonzero(row)] for row in is_true]


def as_list(values: Any) -> list[Any]:
    """Also from a sparse matrix or a pandas object. A table of one column gives that column."""
    if isinstance(values, str | bytes):
        raise TypeError(f"Give a list, such as [{values[:30]!r}], and not one string.")
    if not (hasattr(values, "shape") or hasattr(values, "__array__")):
        return list(values)
    array = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    return list((array[:, 0] if array.shape[1:] == (1,) else array).tolist())


def _read(labels: Any, *, expects_lists: bool = False) -> tuple[str, Rows]:
    """The form of the labels, and what is given for each text."""
    if labels is None:
        raise ValueError("This requires y to be passed, but the target y is None. Give the labels.")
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
    lengths = set(map(len, rows))
    if len(lengths) == 1 < min(lengths):
        # A list of labels has no reason to repeat one.
        is_table = getattr(labels, "ndim", 1) > 1 or any(len(set(row)) < len(row) for row in rows)
        others = [x for row in rows for x in row if x not in (0, 1)]
        # Training would learn nothing from lists that all hold both 0 and 1.
        if not others and (is_table or not expects_lists):
            return INDICATORS, rows
        if is_table:
            raise ValueError(
                f"The labels are {min(lengths)} columns that hold more than 0 and 1, such as "
                f"{others[0]!r}. Train a classifier for each column, or give each text a list of "
                "its labels, with none twice."
            )
    return LISTS if any(is_several) else SINGLE, rows


def _columns_marked(indicators: Rows) -> Rows:
    return [np.flatnonzero(row).tolist() for row in indicators]


def _check_discrete(classes: set[Any]) -> None:
    if fractions := [x for x in classes if isinstance(x, float) and not x.is_integer()]:
        raise ValueError(
            f"The labels are continuous, such as {min(fractions)}, and a classifier needs classes. "
            "Put them into bins or, if each value is a class, give them as strings."
        )


def _checked(label: Any, number: int) -> Any:
    plain = label.item() if isinstance(label, np.generic) else label
    if not isinstance(plain, PLAIN) or plain != plain or plain in ("", math.inf, -math.inf):
        raise ValueError(
            f"Text {number} has the label {label!r}. A label is a string that is not empty, a "
            "finite number, or True or False. Leave out the texts that have none."
        )
    return plain
