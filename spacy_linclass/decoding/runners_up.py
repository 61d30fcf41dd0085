"""The runner-up to a decoder's tags in one sequence, among the alternatives that are asked for.

After one pass over the sequence, a question costs only as much as its answer is long. The scores
and the transitions are as in `decoders`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from spacy_linclass.decoding.chain import best_paths
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids

Changes = dict[int, int]
"""The tag of each token at which another path differs from the decoder's."""

Step = tuple[int, int, int, int]
"""A token, the previous tag, the tag, and 1 on the decoder's path or -1 on the other."""


class Constraint(NamedTuple):
    """For the tokens from `start` on, a row each: which tags are allowed."""

    start: int
    allowed: Flags


class RunnersUp(ABC):
    """Finds and scores other paths than `tags`."""

    def __init__(self, scores: Doubles, transitions: Floats, tags: Ids) -> None:
        self._scores, self._transitions, self._tags = scores, transitions, tags

    @abstractmethod
    def under(self, constraint: Constraint) -> Changes:
        """The best path that meets a constraint which `tags` breaks. Empty if there is none."""

    def closest(self, constraints: Iterable[Constraint]) -> Changes:
        return min(filter(None, map(self.under, constraints)), key=self.lead, default={})

    def steps(self, changes: Changes) -> list[Step]:
        """Those that count towards the lead."""
        return self._differing_steps(changes)

    def lead(self, changes: Changes) -> float:
        return sum(map(self._score, self.steps(changes)), 0.0)

    def is_allowed(self, changes: Changes) -> bool:
        return all(np.isfinite(self._score(step)) for step in self._differing_steps(changes))

    def _differing_steps(self, changes: Changes) -> list[Step]:
        steps = []
        for t in sorted({*changes, *(t + 1 for t in changes)} - {len(self._tags)}):
            previous, tag = self._previous(t), int(self._tags[t])
            steps += [(t, previous, tag, 1)]
            steps += [(t, changes.get(t - 1, previous), changes.get(t, tag), -1)]
        return steps

    def _score(self, step: Step) -> float:
        token, previous, tag, sign = step
        return sign * float(self._scores[token, tag] + self._transitions[previous, tag])

    def _previous(self, token: int) -> int:
        """The start symbol is -1, which picks the last row of the transitions."""
        return int(self._tags[token - 1]) if token else -1


class SecondChoices(RunnersUp):
    """Greedy decisions stand alone: each has its own runner-up, after the same previous tag."""

    def under(self, constraint: Constraint) -> Changes:
        """The first step that breaks the constraint is the one that decided."""
        for t, allowed in enumerate(constraint.allowed, constraint.start):
            if not allowed[self._tags[t]]:
                options = self._scores[t] + self._transitions[self._previous(t)]
                options[~allowed] = -np.inf
                return {t: int(options.argmax())} if options.max() > -np.inf else {}
        return {}

    def steps(self, changes: Changes) -> list[Step]:
        return [
            (t, self._previous(t), tag, sign)
            for t, other in changes.items()
            for tag, sign in ((int(self._tags[t]), 1), (other, -1))
        ]


class SecondPaths(RunnersUp):
    """Viterbi's runners-up are whole paths. They come from max-product messages:

    forward[t, k] is the best score of the tokens up to t, if t has the tag k
    backward[t, k] is the best score of the tokens after t, if t has the tag k
    """

    def __init__(self, scores: Doubles, transitions: Floats, tags: Ids) -> None:
        super().__init__(scores, transitions, tags)
        self._moves = moves = transitions[:-1]
        self._from_anywhere = np.vstack([moves, np.zeros_like(moves[0])])
        forward, backward = scores.copy(), np.zeros_like(scores)
        forward[0] += transitions[-1]
        for t in range(1, len(scores)):
            forward[t] += (forward[t - 1, :, None] + moves).max(axis=0)
            backward[-t - 1] = (moves + scores[-t] + backward[-t]).max(axis=1)
        # Only the differences within a row matter, and the kernel has single precision.
        self._forward = forward - forward.max(axis=1, keepdims=True)
        self._backward = backward - backward.max(axis=1, keepdims=True)

    def under(self, constraint: Constraint) -> Changes:
        first, last = constraint.start, constraint.start + len(constraint.allowed) - 1
        scores = np.vstack([self._forward[first], self._scores[first + 1 : last + 1]])
        scores[-1] += self._backward[last]
        scores[~constraint.allowed] = -np.inf
        starts = np.array([0, len(scores)])
        inside = best_paths(scores.astype(np.float32), self._from_anywhere, starts)
        steps = scores[np.arange(len(inside)), inside], self._moves[inside[:-1], inside[1:]]
        if not np.isfinite(np.concatenate(steps)).all():
            return {}
        # Outside, the path is followed until it meets the decoder's, which is best from there on.
        path, tags = dict(enumerate(inside.tolist(), first)), self._tags
        while first and path[first] != tags[first]:
            first -= 1
            options = self._forward[first] + self._moves[:, path[first + 1]]
            path[first] = _best(options, int(tags[first]))
        while last + 1 < len(tags) and path[last] != tags[last]:
            last += 1
            options = self._moves[path[last - 1]] + self._scores[last] + self._backward[last]
            path[last] = _best(options, int(tags[last]))
        return {t: tag for t, tag in sorted(path.items()) if tag != tags[t]}


def _best(options: Doubles, preferred: int) -> int:
    return preferred if options[preferred] == options.max() else int(options.argmax())


RUNNERS_UP: dict[str, type[RunnersUp]] = {"greedy": SecondChoices, "viterbi": SecondPaths}
