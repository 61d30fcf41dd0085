from typing import Any

from numpy.typing import DTypeLike, NDArray

from spacy_linclass.linear.arrays import Floats, Ids, Positions
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.support import Support

def score(
    rows: Rows, weights: Floats, dtype: DTypeLike = ..., support: Support | None = None
) -> NDArray[Any]: ...
def add_transposed(rows: Rows, vectors: Floats, matrix: Floats) -> None: ...
def drop_unknown(starts: Positions, features: Ids) -> tuple[Positions, Ids]: ...
