"""The n + 1 gaps around n tokens, as places that templates can read."""

from collections.abc import Callable

import numpy as np

from spacy_linclass.features.tokens.lexicon import AFTER_END
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Ids


class Gaps(Tokens):
    """At a gap, offset 0 is the token after it. After the last token, that is <end>."""

    def __init__(self, tokens: Tokens) -> None:
        super().__init__(tokens.docs, tokens.lexicon)
        self.starts = tokens.starts + np.arange(len(tokens.starts))
        self._tokens = tokens

    def shared(self, column: Callable[[Tokens], Ids]) -> Ids:  # type: ignore[override]
        return np.insert(self._tokens.shared(column), self._tokens.starts[1:], AFTER_END, axis=-1)
