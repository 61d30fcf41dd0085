from collections.abc import Sequence

from spacy_linclass.features.templates.scores import Blocks
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Floats, Ids

PADDING: int

class PartialScores:
    def __init__(
        self, patterns: Sequence[Blocks], weights: Floats, bias_row: int, template: str
    ) -> None: ...
    def score(
        self,
        tokens: Tokens,
        columns: list[Ids],
        block_of_value: Ids,
        scores: Floats,
        first_column: int,
    ) -> None: ...
