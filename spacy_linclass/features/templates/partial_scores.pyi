from collections.abc import Sequence

from spacy_linclass.linear.arrays import Floats, Hashes, Ids, Positions
from spacy_linclass.linear.index import Index

PADDING: int

class PartialScores:
    def __init__(
        self,
        patterns: Sequence[tuple[int, ...]],
        terms: Sequence[tuple[int, int]],
        reads: Sequence[tuple[int, int, int]],
        index: Index,
        block_starts: Ids,
        weights: Floats,
    ) -> None: ...
    def look_up(self, hashes: Hashes, block_of_value: Ids, start: int, stop: int) -> None: ...
    def score(
        self,
        columns: Ids,
        starts: Positions,
        hashes: Hashes,
        block_of_value: Ids,
        scores: Floats,
        first_column: int,
    ) -> None: ...
