"""Which documents a counting learner has seen, so that more epochs do not multiply its counts.

spaCy does not tell a component when an epoch begins, and users rebuild their Examples, so documents
are recognised by content. True duplicates count as often as they stand in one corpus or one batch.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b

import numpy as np

from spacy_linclass.data.cells import cells_of
from spacy_linclass.learners.learner import Learner
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.textcat.gold import NUMBER

CAPACITY = 500_000
"""Past this, only the corpus of `initialize` is remembered, so a stream cannot fill the memory."""


def fingerprint(example: Pair) -> int:
    gold = example.reference
    digest = blake2b(gold.to_array(["ORTH", "ENT_IOB", "ENT_TYPE"]).tobytes(), digest_size=8)
    cats = sorted(
        (label, float(value)) for label, value in gold.cats.items() if isinstance(value, NUMBER)
    )
    groups = [(x.start, x.end, x.label_) for group in gold.spans.values() for x in group]
    digest.update(ascii(cats + groups).encode())
    if cells := cells_of(example.predicted):
        digest.update(ascii(sorted(cells.items())).encode())
    return int.from_bytes(digest.digest(), "little")


class CountedDocs:
    """The fingerprints of the documents that were counted, with how often each was."""

    def __init__(self, saved: bytes = b"") -> None:
        self._counted = Counter(np.frombuffer(saved, dtype="<u8").tolist())
        self._copies_in_corpus: Counter[int] = Counter()

    def expect(self, corpus: Iterable[Pair]) -> None:
        self._copies_in_corpus = Counter(map(fingerprint, corpus))

    @contextmanager
    def new_among(self, batch: Sequence[Pair], learner: Learner) -> Iterator[Sequence[Pair]]:
        """The examples to show the learner. They count as seen once the block has succeeded."""
        if not learner.counts_once:
            yield batch
            return
        keys, new = [fingerprint(example) for example in batch], []
        copies_in_batch, taken = Counter(keys), Counter[int]()
        for key, example in zip(keys, batch, strict=True):
            n_copies = max(self._copies_in_corpus[key], copies_in_batch[key])
            if self._counted[key] + taken[key] < n_copies:
                taken[key] += 1
                new.append(example)
        yield new
        for key in taken.elements():
            if len(self._counted) < CAPACITY or key in self._copies_in_corpus:
                self._counted[key] += 1

    def to_bytes(self) -> bytes:
        return np.array(sorted(self._counted.elements()), dtype="<u8").tobytes()
