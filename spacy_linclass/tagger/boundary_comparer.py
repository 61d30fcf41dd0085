"""Setting the starts and ends of a boundary decoder against others."""

from collections.abc import Callable, Iterator, Sequence

from spacy_linclass.decoding.boundaries import END, START
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.tagger.comparison import (
    Comparer,
    Comparison,
    Decision,
    RunnerUp,
    TargetSpan,
    TokenSpan,
)
from spacy_linclass.tagger.descriptions import PAIRING

EDGES = ("start", "end")


class BoundaryComparer(Comparer):
    """`pairing` gives what the decoder adds to the scores of a span's edges, from its length."""

    def __init__(
        self,
        outputs: Sequence[str],
        no_tag: bool,
        scores: Doubles,
        found: Spans,
        is_space: Flags,
        is_blocked: Flags,
        longest: int,
        pairing: Callable[[int], float],
    ) -> None:
        self._outputs, self._no_tag, self._scores = outputs, no_tag, scores
        self._is_space, self._longest, self._pairing = is_space, longest, pairing
        self._is_taken = is_blocked.copy()
        self._is_taken[found.tokens()] = True

    def with_second_best(self, at: range) -> Comparison:
        decisions = [self._two_best(at[0], START), self._two_best(at[-1], END)]
        closest = min(decisions, key=self._lead)
        return self._comparison(decisions, 0, self._entity_of(closest))

    def with_target(self, at: range, target: TargetSpan) -> Comparison:
        return self._between(at, target.overlapping, (at.start, at.stop, target.label))

    def with_other_labels(self, at: range, label: int) -> Comparison:
        labels = range(len(self._outputs) // 2 - self._no_tag)
        others = [None, *((at.start, at.stop, each) for each in labels if each != label)]
        ours = [(at.start, at.stop, label)]
        return min((self._between(at, ours, x) for x in others), key=lambda x: x.lead)

    def with_other_edges(self, at: range, label: int) -> Comparison:
        ours = [(at.start, at.stop, label)]
        others = [(start, end, label) for start, end in self._other_edges(at)]
        nothing = Comparison([], [], 0.0, [])
        comparisons = (self._between(at, ours, each) for each in others)
        return min(comparisons, key=lambda each: each.lead, default=nothing)

    def _other_edges(self, at: range) -> Iterator[tuple[int, int]]:
        """The spans that keep one edge, and reach no blocked token and no other entity."""
        firsts = range(at[-1], max(at[-1] - self._longest, -1), -1)
        lasts = range(at[0], min(at[0] + self._longest, len(self._is_space)))
        for edge, tokens in (START, firsts), (END, lasts):
            for t in tokens:
                if self._is_taken[t] and t not in at:
                    break
                span = (t, at.stop) if edge == START else (at.start, t + 1)
                if not self._is_space[t] and span != (at.start, at.stop):
                    yield span

    def _between(
        self, at: range, found: Sequence[TokenSpan], other: TokenSpan | None
    ) -> Comparison:
        others = [other] if other else []
        ours, theirs = self._outputs_for(found), self._outputs_for(others)
        nothing = (START, END) if self._no_tag else (None, None)
        decisions = [
            Decision(t, t + edge, *(x.get((t, edge), nothing[edge]) for x in (ours, theirs)))
            for t, edge in dict.fromkeys([(at[0], START), (at[-1], END), *ours, *theirs])
        ]
        own, rival = (sum(self._pairing(b - a) for a, b, _ in side) for side in (found, others))
        return self._comparison(decisions, own - rival, RunnerUp(*other) if other else None)

    def _outputs_for(self, spans: Sequence[TokenSpan]) -> dict[tuple[int, int], int]:
        """The output that each of the spans needs, by its token and its edge."""
        return {
            (token, edge): 2 * (label + self._no_tag) + edge
            for start, end, label in spans
            for edge, token in ((START, start), (END, end - 1))
        }

    def _two_best(self, token: int, edge: int) -> Decision:
        """Among the tags for this edge, and firing none."""
        gap = token + edge
        options = [None] * (not self._no_tag) + [*range(edge, len(self._outputs), 2)]
        options.sort(key=lambda output: 0 if output is None else -self._scores[gap, output])
        return Decision(token, gap, *options[:2])

    def _comparison(
        self, decisions: list[Decision], pairing: float, second: RunnerUp | None
    ) -> Comparison:
        """The first two decisions are those at the start and at the end that were asked about."""
        return Comparison(
            [self._name(each.answer, edge) for edge, each in enumerate(decisions[:2])],
            [self._name(each.runner_up, edge) for edge, each in enumerate(decisions[:2])],
            sum(map(self._lead, decisions)) + pairing,
            decisions,
            [(decisions[0].token, PAIRING, pairing)],
            second,
        )

    def _lead(self, decision: Decision) -> float:
        return decision.lead(self._scores[decision.row])

    def _name(self, output: int | None, edge: int) -> str:
        return f"no-{EDGES[edge]}" if output is None else self._outputs[output]

    def _entity_of(self, decision: Decision) -> RunnerUp | None:
        if decision.runner_up is None or (label := decision.runner_up // 2 - self._no_tag) < 0:
            return None
        is_start = decision.row == decision.token
        return (
            RunnerUp(decision.row, None, label) if is_start else RunnerUp(None, decision.row, label)
        )
