"""Holding data out. Near copies stay on one side of every split, or scores would measure memory."""

import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate, chain, compress
from typing import Generic, TypeVar

from spacy.tokens import Doc

from spacy_linclass.data.categories import true_labels
from spacy_linclass.data.copies import copy_groups
from spacy_linclass.data.gold import all_spans, labels_of
from spacy_linclass.data.untokenized import tokenized

T = TypeVar("T")

DEV_SHARE, FOLDS = 0.2, 5
FEWEST_TO_SPLIT = 10
"""Different texts."""

FEW_DOCS, FEW_TOKENS = 1000, 50_000

Split = tuple[list[Doc], list[Doc]]
"""What to train on, and what is held out."""


class Splitter(Generic[T]):
    """Items in groups of copies. The groups stand in a row, and are dealt to the folds in turn."""

    def __init__(self, items: Sequence[T], keys: Iterable[Hashable], fewest: int = 0) -> None:
        """Items with the same key are copies. If that leaves under `fewest` groups, the folds would
        share too little to learn from each other, and each item stands alone."""
        copies, self._items = defaultdict(list), items
        for position, key in enumerate(keys):
            copies[key].append(position)
        alone = ([position] for position in range(len(items)))
        self._positions = list(copies.values() if len(copies) >= fewest else alone)

    @property
    def groups(self) -> list[list[T]]:
        return [[self._items[position] for position in group] for group in self._positions]

    def reorder(self, order: Iterable[int]) -> None:
        self._positions = [self._positions[number] for number in order]

    def fold(self, number: int, n_folds: int) -> tuple[list[T], list[T]]:
        """The other items and those of this fold, in the order of the groups."""
        sides: tuple[list[T], list[T]] = [], []
        for turn, group in enumerate(self.groups):
            sides[turn % n_folds == number].extend(group)
        return sides

    def split(self, is_held_out: Iterable[bool]) -> tuple[list[T], list[T]]:
        """The other items and those of the groups that are held out, in the order of the items."""
        held = set(chain.from_iterable(compress(self._positions, is_held_out)))
        sides: tuple[list[T], list[T]] = [], []
        for position, item in enumerate(self._items):
            sides[position in held].append(item)
        return sides


def hold_out(docs: Sequence[Doc], share: float = DEV_SHARE, seed: int = 0) -> Split:
    """A training part and a dev part, with like shares of each label.

    No label leaves training, and no text is in both parts, nor a near copy of it.
    """
    if not 0 <= share < 1:
        raise ValueError(f"The dev share must be at least 0 and under 1, not {share}.")
    splitter = _stratified(docs, seed)
    labels = [labels_of(*group) for group in splitter.groups]
    would_fill_dev = [len(group) > max(share * len(docs), 1) for group in splitter.groups]
    left, is_held_out = Counter(chain.from_iterable(labels)), []
    for turn, own in enumerate(labels):
        is_due = len(labels) >= FEWEST_TO_SPLIT and int((turn + 1) * share) > int(turn * share)
        can_be_spared = all(left[label] > 1 for label in own) and not would_fill_dev[turn]
        is_held_out.append(is_due and can_be_spared)
        left.subtract(own if is_held_out[-1] else ())
    return splitter.split(is_held_out)


def is_too_small_for_dev(docs: Sequence[Doc]) -> bool:
    """Whether to cross-validate instead. A model of so few texts would miss those held out, a
    score on them would mean little, and five more models take only seconds."""
    is_small = len(docs) < FEW_DOCS and all(
        n < FEW_TOKENS for n in accumulate(len(tokenized(x)) for x in docs)
    )
    return is_small and len(set(copy_groups(docs))) >= FEWEST_TO_SPLIT


def in_folds(docs: Sequence[Doc], n_folds: int, seed: int) -> list[Split]:
    splitter = _stratified(docs, seed)
    n_texts = len(splitter.groups)
    if not 2 <= n_folds <= n_texts:
        raise ValueError(f"{n_texts} different texts cannot be cross-validated in {n_folds} folds.")
    return [splitter.fold(number, n_folds) for number in range(n_folds)]


def _stratified(docs: Sequence[Doc], seed: int) -> Splitter[Doc]:
    """Shuffled and then sorted by label, so that every k-th group is a fair sample."""
    splitter = Splitter(docs, copy_groups(docs))
    strata = [(sorted(true_labels(x.cats)), bool(all_spans(x))) for x, *_ in splitter.groups]
    shuffled = random.Random(seed).sample(range(len(strata)), len(strata))
    splitter.reorder(sorted(shuffled, key=strata.__getitem__))
    return splitter
