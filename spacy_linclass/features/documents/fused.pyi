from spacy_linclass.features.documents.characters import CharacterNgrams
from spacy_linclass.features.tokens.word_keys import WordKeys
from spacy_linclass.linear.arrays import Doubles, Floats
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.rows import Rows

class FusedNgrams:
    def __init__(
        self,
        table: FeatureTable,
        idf: Floats,
        weighting: str,
        shapes: list[tuple[str, list[int]]],
        characters: CharacterNgrams | None,
        counts_unknown: bool,
    ) -> None: ...
    def __call__(self, given: WordKeys) -> tuple[Rows, tuple[Doubles, Rows, Doubles] | None]: ...
