from collections.abc import Callable

from spacy_linclass.linear.arrays import Floats
from spacy_linclass.linear.rows import Rows

WEIGHTINGS: dict[str, Callable[[Rows, Floats], Rows]]

def tfidf(counts: Rows, idf: Floats) -> Rows: ...
