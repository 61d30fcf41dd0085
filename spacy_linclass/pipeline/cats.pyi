from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_linclass.linear.arrays import Doubles

def set_cats(docs: Sequence[Doc], labels: tuple[str, ...], probabilities: Doubles) -> None: ...
