from spacy_linclass.linear.arrays import Ids, Positions
from spacy_linclass.linear.rows import Rows

def gather_rows(
    columns: Ids, starts: Positions, reads: Ids, feature_of: Ids, others: Ids
) -> Rows: ...
