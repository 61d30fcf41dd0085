"""A model's answer for a document."""

from decimal import ROUND_DOWN, Context
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.categories import Cats
from spacy_linclass.data.mention import Mention
from spacy_linclass.linear.arrays import Doubles

DIGITS = 4
"""Of a probability or a confidence, in a file."""


def rounded_down(confidence: float) -> float:
    """To significant digits, since that of a long document may be tiny. A threshold that is such a
    number keeps the same documents before the rounding and after it."""
    return float(Context(DIGITS, ROUND_DOWN).create_decimal(repr(confidence)))


class Answer(NamedTuple):
    """What one categorizer says."""

    labels: list[str]
    """The surest first. There are none if it declines."""
    confidence: float
    cats: Cats


class Answers(NamedTuple):
    """What one categorizer says of many texts: a column for each part of an `Answer`."""

    labels: list[list[str]]
    confidences: list[float]
    probabilities: Doubles
    names: tuple[str, ...]
    """Of the columns of the probabilities."""

    def top(self, k: int) -> list[list[tuple[str, float]]]:
        """For each text, its most probable labels."""
        columns = np.argsort(-self.probabilities, axis=1, kind="stable")[:, :k]
        shares = np.take_along_axis(self.probabilities, columns, axis=1).tolist()
        rows = zip(columns.tolist(), shares, strict=True)
        return [[(self.names[x], y) for x, y in zip(*row, strict=True)] for row in rows]


class Prediction(NamedTuple):
    """What a pipeline says of one text."""

    doc: Doc
    """As the pipeline has left it."""
    answers: dict[str, Answer]
    """By the categorizer's name."""
    mentions: dict[Mention, float | None]
    """In the order of the text, each with its confidence. Other components than ours give none."""
    confidence: float | None = None
    """That our taggers are right about the whole text. None if there are none."""

    def without_cats(self) -> "Prediction":
        """For keeping: thousands of probabilities for each document would fill the memory."""
        self.doc.cats = {}
        return self._replace(answers={k: x._replace(cats={}) for k, x in self.answers.items()})
