"""What every family of attributes gives."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np

from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

Column = Callable[[Tokens], Ids]
"""Gives the id of a value for every token."""


class Values(Enum):
    """Which values an attribute can take."""

    ANY = "any text"
    LOWER_CASE = "in lower case"
    FLAG = "True or False"


@dataclass(frozen=True)
class Family:
    """Attributes that are computed together, since each call costs more than a short text."""

    names: tuple[str, ...]
    columns: Column
    """Gives a matrix with a row for each of the names, or the column of the only one."""

    def row(self, number: int, tokens: Tokens) -> Ids:
        return np.asarray(tokens.shared(self.columns)[number])


@dataclass(frozen=True)
class Attribute:
    """A value for each token."""

    column: Column
    values: Values = Values.ANY
    is_another_word: bool = False
    """Whether the value is another token's `lower`, so that an explanation should shade that."""
    needs_annotation: bool = False
    """Whether it reads more of a Doc than its words and spaces."""
    family: Family | None = None
