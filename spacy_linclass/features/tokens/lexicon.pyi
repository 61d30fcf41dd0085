from collections.abc import Callable, Sequence

from spacy_linclass.linear.arrays import Hashes, Ids, Positions

ABSENT: int
BEFORE_START: int
AFTER_END: int
FALSE: int
TRUE: int
START: str
END: str

class Lexicon:
    @property
    def values(self) -> list[str]: ...
    @property
    def hashes(self) -> Hashes: ...
    @property
    def is_full(self) -> bool: ...
    def value_ids(self, values: Sequence[object]) -> Ids: ...
    def type_ids(self, string_ids: Hashes, strings_at: Callable[[Positions], list[str]]) -> Ids: ...
    def attribute(self, name: str) -> Ids: ...
