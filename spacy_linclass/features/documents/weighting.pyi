from spacy_linclass.linear.arrays import Floats
from spacy_linclass.linear.rows import Rows

WEIGHTINGS: tuple[str, ...]

def weighted(counted: Rows, weighting: str, idf: Floats) -> Rows: ...
