"""Setting the tags of a greedy or a Viterbi decoder against other tags."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from spacy_linclass.decoding.runners_up import Changes, Constraint, RunnersUp, SecondChoices
from spacy_linclass.decoding.schemes import TagSet
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL
from spacy_linclass.features.tokens.lexicon import START
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids
from spacy_linclass.tagger.comparison import Comparer, Comparison, Decision, RunnerUp, TargetSpan
from spacy_linclass.tagger.descriptions import NORMALISER


class TagComparer(Comparer):
    """`transitions` are those that were learned, and `normalisers` were added to the scores."""

    def __init__(
        self,
        tag_set: TagSet,
        tags: Ids,
        runners_up: RunnersUp,
        transitions: Floats,
        normalisers: Doubles,
        is_space: Flags,
    ) -> None:
        self._tag_set, self._tags, self._runners_up = tag_set, tags, runners_up
        self._transitions, self._normalisers = transitions, normalisers
        self._is_greedy = isinstance(runners_up, SecondChoices)
        self._words = np.flatnonzero(~is_space)
        self._cuts = np.append(np.flatnonzero(~tag_set.continues[tags]), len(tags))
        """Where the answer can be cut without cutting an entity."""

    def with_second_best(self, at: range) -> Comparison:
        every_tag = np.arange(len(self._tag_set.names))
        constraints = [Constraint(t, every_tag[None] != self._tags[t]) for t in at]
        closest = self._runners_up.closest(constraints)
        changes = closest
        if self._is_greedy:
            changes = {t: k for x in constraints for t, k in self._runners_up.under(x).items()}
        is_summed = self._is_greedy and len(changes) > 1
        return self._comparison(at, changes, changes, self._entity_of(closest, at), is_summed)

    def with_target(self, at: range, target: TargetSpan) -> Comparison:
        window = self._window(at[0], at[-1])
        start, end = at.start - window.start, at.stop - window.start
        kept = self._tag_set.decode(self._tags[window])
        kept = kept[(kept.ends <= start) | (end <= kept.starts)]
        spans = Spans.of([*kept.as_set(), (start, end, target.label)])
        others = self._tag_set.encode(spans, np.ones(window.stop - window.start, dtype=bool))
        shown = {t: k for t, k in enumerate(others.tolist(), window.start) if k != self._tags[t]}
        if not self._runners_up.is_allowed(shown):
            return self.with_second_best(at)  # it is blocked, or has white space at an edge
        # For a greedy decoder, only the first wrong step was a choice between the two.
        changes = dict(list(shown.items())[:1]) if self._is_greedy else shown
        return self._comparison(at, changes, shown, RunnerUp(at.start, at.stop, target.label))

    def with_other_labels(self, at: range, label: int) -> Comparison:
        allowed = np.tile(self._tag_set.types != label, (len(at), 1))
        changes = shown = self._runners_up.under(Constraint(at.start, allowed))
        second = self._entity_of(changes, at)
        if self._is_greedy and changes:
            # Its first step decided. The later tags are shown as that step would have them.
            shown = dict.fromkeys(at, 0) | changes
            if second and (second.start, second.end) == (at.start, None):
                spans = Spans.of([(0, len(at), second.label)])
                others = self._tag_set.encode(spans, np.ones(len(at), dtype=bool))
                shown = dict(enumerate(others.tolist(), at.start)) | changes
        return self._comparison(at, changes, shown, second)

    def with_other_edges(self, at: range, label: int) -> Comparison:
        changes = self._runners_up.closest(self._other_edges(at, label))
        near = range(min([at.start, *changes]), at.stop) if self._is_greedy else at
        return self._comparison(at, changes, changes, self._entity_of(changes, near, label))

    def _other_edges(self, at: range, label: int) -> Iterator[Constraint]:
        """The entity takes in the word before or the word after, or it is cut between two."""
        own, continues = self._tag_set.types == label, self._tag_set.continues
        first, stop = np.searchsorted(self._words, [at.start, at.stop])
        joined = [(self._words[first - 1], at.start)] if first else []
        joined += [(at[-1], self._words[stop])] if stop < len(self._words) else []
        for left, right in joined:
            goes_on = own & self._tag_set.may_go_on
            yield Constraint(int(left), np.array([goes_on] * (right - left) + [own & continues]))
        for t in at[:-1]:
            yield Constraint(t, np.array([own & self._tag_set.may_end, ~continues]))
            if not self._is_greedy:  # for which to start later is to choose no entity here
                yield Constraint(t, np.array([self._tag_set.may_end, own & ~continues]))

    def _comparison(
        self,
        at: range,
        changes: Changes,
        shown: Changes,
        second: RunnerUp | None,
        is_summed: bool = False,
    ) -> Comparison:
        names = [*self._tag_set.names, START]
        terms: dict[tuple[int, str], float] = defaultdict(float)
        for t, previous, tag, sign in self._runners_up.steps(changes):
            move = float(self._transitions[previous, tag])
            terms[t, f"{PREVIOUS_LABEL}={names[previous]}"] += sign * move
            terms[t, NORMALISER] += sign * float(self._normalisers[t, tag])
        return Comparison(
            [names[self._tags[t]] for t in at],
            [names[shown.get(t, self._tags[t])] for t in at],
            self._runners_up.lead(changes),
            [Decision(t, t, int(self._tags[t]), tag) for t, tag in changes.items()],
            [(t, name, amount) for (t, name), amount in terms.items()],
            second,
            is_summed,
        )

    def _window(self, first: int, last: int) -> slice:
        """These tokens and their neighbours, widened to whole entities."""
        before, after = np.searchsorted(self._cuts, [first, last + 1])
        return slice(int(self._cuts[max(before - 1, 0)]), int(self._cuts[after]))

    def _entity_of(self, changes: Changes, at: range, label: int | None = None) -> RunnerUp | None:
        """The first entity at these tokens that only the other path has, with the label if any."""
        if not changes:
            return None
        window = self._window(min(changes), max(changes))
        ours = self._tags[window]
        theirs = np.array([changes.get(*x) for x in enumerate(ours, window.start)], dtype=np.int32)
        if self._is_greedy:
            [(token, tag)] = changes.items()
            return self._after_step(theirs[: token + 1 - window.start], token, tag)
        new = self._tag_set.decode(theirs).as_set() - self._tag_set.decode(ours).as_set()
        for start, end, own in sorted(new):
            start, end = start + window.start, end + window.start
            if start < at.stop and at.start < end and label in (None, own):
                return RunnerUp(start, end, own)
        return None

    def _after_step(self, path: Ids, token: int, tag: int) -> RunnerUp | None:
        """The entity that a greedy decoder would have, had its path ended in this tag."""
        offset, continues = token + 1 - len(path), self._tag_set.continues
        # A new tag ends an entity that has reached the token before, if the scheme has no E.
        cuts_short = continues[self._tags[token]] and not continues[tag]
        is_open = self._tag_set.may_go_on[tag] and not cuts_short
        for start, end, label in self._tag_set.decode(path).as_set():
            if end + offset == token + (not cuts_short):
                return RunnerUp(start + offset, None if is_open else end + offset, label)
        return None
