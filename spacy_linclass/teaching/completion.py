"""Completing texts in which only some of the entities are marked.

The marks are taken for a sample of the entities (Elkan and Noto 2008):

    P(marked | span) = share · P(entity | span)

So a tagger that is trained on the marks as they stand still ranks spans in the right order, if it
has not seen them. Its surest spans are nearly all entities, and the part of them that is marked is
the share. That tells how many entities are unmarked. The likeliest of the unmarked spans become
entities, the next are left unknown, and all else is outside.
"""

import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from spacy.attrs import LOWER
from spacy.tokens import Doc

from spacy_linclass.data.faults import DataWarning
from spacy_linclass.data.gold import (
    gold_key,
    gold_mentions,
    lost_mentions,
    rejected_mentions,
    set_mentions,
)
from spacy_linclass.data.keys import IS_TAUGHT
from spacy_linclass.data.mention import Mention, Stretch
from spacy_linclass.decoding.chain import best_paths
from spacy_linclass.decoding.decoders import marginal_probabilities
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL
from spacy_linclass.features.tokens.tokens import TokenReader
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.linear.arrays import Flags, Floats, Positions
from spacy_linclass.linear.limits import check_rows
from spacy_linclass.pipeline.gold_entities import outermost_spans
from spacy_linclass.pipeline.host.own_tokens import covering
from spacy_linclass.tagger.by_token import ByToken
from spacy_linclass.tagger.checks import checked
from spacy_linclass.tagger.gold import GoldBatch, TaggedDoc, labels_in
from spacy_linclass.tagger.settings import DEFAULT_TEMPLATES, TaggerSettings
from spacy_linclass.training.holdout import N_FOLDS, scores_of_fold
from spacy_linclass.training.model import Model

SETTINGS = checked(
    TaggerSettings(
        learner=Logistic(learn_rate=3.0),
        epochs=3,
        miss_cost=10.0,
        # An unmarked entity would give the token after it a false previous tag.
        templates=[each for each in DEFAULT_TEMPLATES if each != PREVIOUS_LABEL],
    )
)
ENTITY_BONUS = 3.0
"""In log-odds, for each token of a candidate. It brings out those that are less likely than not."""
SUREST, SUREST_PRECISION = 0.5, 0.93
"""How many spans tell the share, for each mark; and what part of those are entities."""
ADDED, ADDED_OR_UNKNOWN = 0.5, 1.6
"""How many candidates, for each entity that is thought to be unmarked."""
LONGEST_PASSAGE = 500
"""In tokens. A longer text is dealt to several folds."""


class Completion(NamedTuple):
    """Docs for a student to train on."""

    docs: list[Doc]
    share: float
    """Of the entities, that was marked. It is an estimate."""


def completed(
    docs: Sequence[Doc], key: str | None, seed: int, fully_marked: Sequence[Doc] = ()
) -> Completion:
    """Copies in which the marks under `key` stand beside the likeliest of the unmarked entities.

    Docs that are `fully_marked` only help to find those.
    """
    full_key = gold_key(fully_marked, key)
    gold = [*(_marks(x, key) for x in docs), *(outermost_spans(x, full_key) for x in fully_marked)]
    finder = SpanFinder(gold, len(docs), seed)
    # Words that are never marked in one place may be names that are marked nowhere. So one tagger
    # meets each word as a new one. Another knows it from other texts, and can spread its marks.
    by_word, by_text = map(finder.held_out_scores, (finder.words(), finder.passages()))
    share = finder.share_marked(by_word)
    n_unmarked = len(finder.marks) * (1 / share - 1)
    ranked = finder.ranked(np.logaddexp(by_word, by_text), ~finder.is_marked)
    ranks = 1 + np.arange(len(ranked))
    added = finder.mentions(ranked[ranks <= ADDED * n_unmarked])
    likely = finder.mentions(ranked[ranks <= ADDED_OR_UNKNOWN * n_unmarked])
    copies = []
    for doc, own, doubtful in zip(docs, added, likely, strict=True):
        # A rejected span that stayed unknown would teach the student nothing.
        unknown = [x.edges for x in doubtful if not overlaps_any(x, rejected_mentions(doc))]
        copies.append(taught_copy(doc, [*gold_mentions(doc, key), *own], unknown, key))
    return Completion(copies, share)


def taught_copy(
    doc: Doc, mentions: Iterable[Mention], unknown: Sequence[Stretch], key: str | None
) -> Doc:
    copy = doc.copy()
    IS_TAUGHT.set(copy, True)
    with warnings.catch_warnings():  # a mention that misses the token edges was named on reading
        warnings.simplefilter("ignore", DataWarning)
        return set_mentions(copy, mentions, "", unknown, key)


def overlaps_any(mention: Mention, others: Iterable[Mention]) -> bool:
    return any(mention.overlaps(*other.edges) for other in others)


def _marks(doc: Doc, key: str | None) -> TaggedDoc:
    """All other tokens count as outside, but for those of a mark that misses their edges."""
    is_known = np.ones(len(doc), bool)
    for each in lost_mentions(doc):
        is_known[slice(*covering(doc, *each.edges))] = False
    gold = outermost_spans(doc, key)
    return gold._replace(is_known=gold.is_known | is_known)


class SpanFinder:
    """Ranks the spans of partly marked Docs, which lie end to end before any fully marked ones."""

    def __init__(self, gold: Sequence[TaggedDoc], n_partial: int, seed: int) -> None:
        docs, labels = [each.doc for each in gold], sorted(labels_in(gold))
        method = ByToken(SETTINGS, labels, WordVectors() if docs[0].vocab.vectors.size else None)
        self._docs, self._labels, self._tag_set = docs[:n_partial], labels, method.tag_set
        tokens, spans, is_known = batch = GoldBatch.of(gold, TokenReader()(docs), labels)
        check_rows(len(tokens), len(method.outputs))
        self._model = model = Model(SETTINGS.learner, "joint", seed, drops_unused_features=False)
        self._problem = method.problem(batch, model.features, model.features.add)
        self._tokens, self._is_known, self._random = tokens, is_known, np.random.default_rng(seed)
        positions = np.arange(len(tokens))
        self._is_partial = is_known & (positions < tokens.starts[n_partial])
        self.marks = spans[self._is_partial[spans.starts]]
        self.is_marked = np.isin(positions, spans.tokens())

    def words(self) -> Positions:
        """For each token, the number of its word."""
        words = np.concatenate([doc.to_array(LOWER) for doc in self._tokens.docs])
        return np.unique(words, return_inverse=True)[1]

    def passages(self) -> Positions:
        """For each token, the number of its text, or of its part of a long one."""
        lengths = np.diff(self._tokens.starts)
        texts = np.arange(len(lengths)).repeat(lengths)
        return texts + np.arange(len(texts)) // LONGEST_PASSAGE

    def held_out_scores(self, groups: Positions) -> Floats:
        """Each tag's log-probability, from a tagger that has seen no token of the same group."""
        folds = self._random.permutation(groups.max() + 1)[groups[self._is_known]] % N_FOLDS
        known = np.flatnonzero(self._is_known)
        scores = np.zeros((len(groups), len(self._tag_set.names)), np.float32)
        for fold in (folds == number for number in range(N_FOLDS)):
            # The mark of the next word in a name would give this word's away.
            unseen = fold | np.roll(fold, 1) | np.roll(fold, -1)
            if fold.any() and not unseen.all():
                own = scores_of_fold(self._model, self._problem, SETTINGS.epochs, unseen)
                scores[known[fold]] = own[fold[unseen]]
        return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))

    def share_marked(self, scores: Floats) -> float:
        """A few spans tell little, so two more count as marked."""
        ranked = self.ranked(scores, self._is_partial)
        surest = ranked[np.arange(len(ranked)) < SUREST * len(self.marks)]
        edges = zip(surest.starts, surest.ends, strict=True)
        n_marked = sum(bool(self.is_marked[start:end].any()) for start, end in edges)
        return min(1.0, (n_marked + 2) / (SUREST_PRECISION * len(surest) + 2))

    def ranked(self, scores: Floats, is_allowed: Flags) -> Spans:
        """The candidates among these tokens, the likeliest first. None was rejected."""
        tokens, tag_set, moves = self._tokens, self._tag_set, self._tag_set.transition_mask()
        is_blocked = ~(is_allowed & self._is_partial)
        scores = tag_set.forbid(scores.copy(), tokens.is_space, is_blocked, tokens.starts)
        self._forbid_rejected(scores)
        eager = scores.copy()
        eager[:, 0] -= ENTITY_BONUS
        tags = best_paths(eager, moves, tokens.starts)
        shares = marginal_probabilities(scores, moves, tokens.starts, tags, 1.0)
        spans = tag_set.decode(tags)
        least = [shares[a:b].min() for a, b in zip(spans.starts, spans.ends, strict=True)]
        return spans[np.argsort(np.negative(least), kind="stable")]

    def _forbid_rejected(self, scores: Floats) -> None:
        """By the tag of its last token. Another label, or a span that goes on, is still allowed."""
        for first, doc in zip(self._tokens.starts, self._docs, strict=False):
            for each in (x for x in rejected_mentions(doc) if x.label in self._labels):
                if span := doc.char_span(*each.edges):
                    tag = f"{'W' if len(span) == 1 else 'E'}-{each.label}"
                    scores[first + span.end - 1, self._tag_set.names.index(tag)] = -np.inf

    def mentions(self, spans: Spans) -> list[list[Mention]]:
        """Those of each partly marked Doc."""
        result: list[list[Mention]] = [[] for _ in self._docs]
        starts = self._tokens.starts
        for start, end, label in spans.as_set():
            number = int(np.searchsorted(starts, start, side="right")) - 1
            span = self._docs[number][start - starts[number] : end - starts[number]]
            result[number].append(Mention(span.start_char, span.end_char, self._labels[label]))
        return result
