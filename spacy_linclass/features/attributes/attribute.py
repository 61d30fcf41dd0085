"""What every family of attributes gives."""

from dataclasses import dataclass
from enum import Enum

from spacy_linclass.features.tokens.tokens import Column


class Values(Enum):
    """Which values an attribute can take."""

    ANY = "any text"
    LOWER_CASE = "in lower case"
    FLAG = "True or False"


@dataclass(frozen=True)
class Attribute:
    """A value for each token."""

    column: Column
    values: Values = Values.ANY
    is_another_word: bool = False
    """Whether the value is another token's `lower`, so that an explanation should shade that."""
    needs_annotation: bool = False
    """Whether it reads more of a Doc than its words and spaces."""
