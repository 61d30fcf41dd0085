"""The contributions to a lead, in a few groups whose amounts add up to it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_linclass.data.explanation import COMMON, Contribution, Explanation, word_shares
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

    @property
    def telling(self) -> list[Part]:
        """The parts that may stand in a short list."""
        return [] if self.name == COMMON else self.parts

    def headlines(self, n: int) -> list[Part]:
        """The strongest parts that speak for the same side as the whole."""
        amount = self.amount
        return [part for part in self.telling if part.amount * amount > 0][:n]


def groups_of(why: Explanation) -> list[Group]:
    """Those that speak most for the side that won come first, and the common features last."""
    parts = why.contributions
    groups = by_word(parts, why.doc) if why.span is None else by_family(parts)
    return sorted(groups if why.lead >= 0 else groups[::-1], key=lambda x: x.name == COMMON)


def main_reasons(why: Explanation) -> list[str]:
    """A text's words, or a span's features, that speak for the side that won: strongest first."""
    read = [each for each in why.contributions if each.words and each.family != COMMON]
    if why.span is None:
        named = [(x.name, x.amount) for x in by_word(read, why.doc) if x.is_a_word]
    else:
        named = [(each.description, each.amount) for each in read]
    ranked = named if why.lead >= 0 else named[::-1]
    return list(dict.fromkeys(name for name, amount in ranked if amount * why.lead > 0))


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


def strongest(groups: Sequence[list[Part]], n: int) -> list[list[Part]]:
    """Of each group, those parts that are among the `n` strongest of all."""
    ranked = [(abs(x.amount), -i) for i, group in enumerate(groups) for x in group]
    owners = [-i for _, i in nlargest(n, ranked)]
    return [group[: owners.count(i)] for i, group in enumerate(groups)]


def _groups(parts: Iterable[tuple[str, Part]]) -> list[Group]:
    members = defaultdict(list)
    for name, part in sorted(parts, key=lambda each: -abs(each[1].amount)):
        members[name].append(part)
    return sorted(map(Group, members, members.values()), key=lambda group: -group.amount)
