from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Hashes
from spacy_linclass.linear.feature_table import Numbering
from spacy_linclass.linear.rows import Rows

class CharacterNgrams:
    templates: list[tuple[str, list[Values]]]
    def __init__(self, sizes: range) -> None: ...
    def __call__(self, tokens: Tokens, number: Numbering) -> Rows: ...
    def origins(self, tokens: Tokens) -> tuple[Hashes, list[list[int]]]: ...
