from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids

NAMES: tuple[str, ...]

def columns(tokens: Tokens) -> Ids: ...
