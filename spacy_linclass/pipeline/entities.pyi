from collections.abc import Sequence

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags

IOB_INSIDE: int
IOB_OUTSIDE: int
IOB_BEGIN: int

def blocked_tokens(tokens: Tokens) -> Flags: ...
def write_entities(
    tokens: Tokens, is_blocked: Flags, spans: Spans, labels: Sequence[str]
) -> None: ...
