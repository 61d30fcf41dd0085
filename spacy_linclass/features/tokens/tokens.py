"""Docs as arrays."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS
from spacy.tokens import Doc

from spacy_linclass.features.tokens.lexicon import FALSE, TRUE, Lexicon
from spacy_linclass.features.tokens.scans import are_true, starts_of_documents, take, take_rows
from spacy_linclass.linear.arrays import Flags, Hashes, Ids, Positions, starts_of

Column = Callable[["Tokens"], NDArray[Any]]
"""Computes something for every token. An attribute is a column of value ids."""

FLAG_IDS = np.array([FALSE, TRUE], dtype=np.int32)


class Tokens:
    """The tokens of several documents, laid end to end and read as columns."""

    def __init__(
        self,
        docs: Sequence[Doc],
        lexicon: Lexicon,
        resources: Callable[[str], Column] | None = None,
    ) -> None:
        """`resources` gives the word lists and tables, by the attribute that reads each."""
        self.resources = resources
        self.docs = docs
        self.lexicon = lexicon
        self.starts = starts_of_documents(docs)
        self._computed: dict[object, NDArray[Any]] = {}
        self._stored: dict[str, Hashes] = {}
        self._flags: dict[str, Flags] = {}

    def __len__(self) -> int:
        return int(self.starts[-1])

    def shared(self, column: Column) -> NDArray[Any]:
        """Compute a column once, however many attributes need it."""
        if column not in self._computed:
            self._computed[column] = column(self)
        return self._computed[column]

    def stored(self, name: str) -> Hashes:
        """One of the columns that `Doc.to_array` knows, such as ORTH."""
        if name not in self._stored:
            self.load(name)
        return self._stored[name]

    def load(self, *names: str) -> None:
        """Several columns in one visit to the Docs cost less than one at a time."""
        columns: Any = [IDS[name] for name in names]
        tables: Any = [doc.to_array(columns) for doc in self.docs]
        table = (
            (np.concatenate(tables) if tables[1:] else tables[0]).reshape(-1, len(names)).T.copy()
        )
        for number, name in enumerate(names):
            self._stored[name] = table[number]

    def of_words(self, name: str, stored: str = "ORTH") -> Ids:
        """One of the attributes in `words`, of the text or of another stored column of strings."""
        if (stored, name) not in self._computed:
            types = self.types(stored)
            self._computed[stored, name] = take(self.lexicon.attribute(name), types)
        return self._computed[stored, name]

    def of_several(self, names: tuple[str, ...]) -> Ids:
        """`of_words` for each of the names, as the rows of a matrix."""
        types = self.types()
        return take_rows(self.lexicon.several(names), types)

    def types(self, stored: str = "ORTH") -> Ids:
        """The number that the lexicon gives each token's word."""
        if stored not in self._computed:
            string_ids = self.stored(stored)
            self._computed[stored] = self.lexicon.type_ids(
                string_ids, lambda positions: self._strings(string_ids, positions)
            )
        return self._computed[stored]

    def of_flags(self, flags: Flags | Hashes) -> Ids:
        return FLAG_IDS.take(flags.astype(bool))

    def where(self, flag: str) -> Flags:
        if flag not in self._flags:
            types = self.types()
            self._flags[flag] = are_true(self.lexicon.attribute(flag), types)
        return self._flags[flag]

    @property
    def is_space(self) -> Flags:
        return self.where("is_space")

    def without_spaces(self, column: Ids) -> tuple[Ids, Positions]:
        """The column without its white space tokens, and where each document now starts."""
        is_kept = ~self.is_space
        return column[is_kept], starts_of(is_kept)[self.starts]

    @cached_property
    def is_first(self) -> Flags:
        """Whether each token opens its document."""
        flags = np.zeros(len(self) + 1, dtype=bool)
        flags[self.starts] = True
        return flags[:-1]

    def _strings(self, string_ids: Hashes, positions: Positions) -> list[str]:
        owners = np.searchsorted(self.starts, positions, side="right") - 1
        stores = [doc.vocab.strings for doc in self.docs]
        pairs = zip(owners.tolist(), string_ids[positions].tolist(), strict=True)
        return [stores[owner][string_id] for owner, string_id in pairs]


class TokenReader:
    """Reads Docs with one cache of word types, which starts again whenever it is full."""

    def __init__(self) -> None:
        self.lexicon = Lexicon()

    def __call__(
        self, docs: Sequence[Doc], resources: Callable[[str], Column] | None = None
    ) -> Tokens:
        if self.lexicon.is_full:
            self.lexicon = Lexicon()
        return Tokens(docs, self.lexicon, resources)
