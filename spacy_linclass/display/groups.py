"""The contributions to a lead, in a few groups whose amounts add up to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_linclass.data.explanation import Contribution, word_shares
from spacy_linclass.messages import quoted

MOST_WORDS = 10
"""So many words of a text get a group each. The rest are grouped by their features' families."""


class Part(NamedTuple):
    """A contribution, or as much of it as falls to one group."""

    amount: float
    of: Contribution

    @property
    def description(self) -> str:
        is_shared = abs(self.amount) < 0.999999 * abs(self.of.amount)
        return (self.of.description or self.of.feature) + " (its share)" * is_shared


class Group(NamedTuple):
    """What one word, or one family of features, adds to a lead."""

    name: str
    parts: list[Part]
    """The strongest first, whichever side they speak for."""

    @property
    def amount(self) -> float:
        return sum(part.amount for part in self.parts)

    @property
    def is_a_word(self) -> bool:
        return self.name != self.parts[0].of.family

    def headlines(self, n: int) -> list[Part]:
        """The strongest parts that speak for the same side as the whole."""
        amount = self.amount
        return [part for part in self.parts if part.amount * amount > 0][:n]


def by_family(contributions: Iterable[Contribution]) -> list[Group]:
    return _groups((each.family, Part(each.amount, each)) for each in contributions)


def by_word(contributions: Sequence[Contribution], doc: Doc) -> list[Group]:
    shares = word_shares(contributions)
    name_of = {token: quoted(doc[token].lower_) for token in shares}
    totals: dict[str, float] = defaultdict(float)
    for token, share in shares.items():
        totals[name_of[token]] += share
    # Words are left out only where that saves rows, since their families take some.
    n_named = len(totals) if len(totals) <= MOST_WORDS + 3 else MOST_WORDS
    named = set(nlargest(n_named, totals, key=lambda name: abs(totals[name])))
    parts: list[tuple[str, Part]] = []
    for each in contributions:
        names = [name_of[word] if name_of[word] in named else each.family for word in each.words]
        amounts: dict[str, float] = defaultdict(float)
        for name in names or [each.family]:
            amounts[name] += each.amount / max(len(names), 1)
        parts += [(name, Part(amount, each)) for name, amount in amounts.items()]
    return _groups(parts)


def strongest(groups: Sequence[Group], n: int) -> list[list[Part]]:
    """Of each group, those parts that are among the `n` strongest of all."""
    ranked = [(abs(x.amount), -i) for i, group in enumerate(groups) for x in group.parts]
    owners = [-i for _, i in nlargest(n, ranked)]
    return [group.parts[: owners.count(i)] for i, group in enumerate(groups)]


def _groups(parts: Iterable[tuple[str, Part]]) -> list[Group]:
    members = defaultdict(list)
    for name, part in sorted(parts, key=lambda each: -abs(each[1].amount)):
        members[name].append(part)
    return sorted(map(Group, members, members.values()), key=lambda group: -group.amount)
