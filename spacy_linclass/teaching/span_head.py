"""An encoder's head for entities: a CRF on its vectors, beside the tagger's own features.

    score of tag y at token t = u[y] · features(t)  +  sum over d = -1, 0, 1 of  v[y, d] · x[t + d]
    P(tags | text) ∝ exp(sum over t of  the score of its tag + transition[previous tag, its tag])

x is the encoder's vector for a word, standardised. The features tell what an encoder may be blind
to, such as capitals and layout, so that a poor encoder does little harm.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.gold import gold_key
from spacy_linclass.decoding.chain import best_paths
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.attributes.vectors import dimensions
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.features.tokens.scans import windows
from spacy_linclass.features.tokens.tokens import TokenReader, Tokens
from spacy_linclass.learners.logistic import Logistic
from spacy_linclass.linear.arrays import Ids
from spacy_linclass.linear.embeddings import VECTOR, Embeddings
from spacy_linclass.linear.feature_table import Numbering
from spacy_linclass.linear.rows import Rows
from spacy_linclass.pipeline.entities import write_entities
from spacy_linclass.pipeline.gold_entities import outermost_spans
from spacy_linclass.tagger.by_sequence import BySequence
from spacy_linclass.tagger.checks import checked
from spacy_linclass.tagger.gold import GoldBatch, TaggedDoc, labels_in
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.teaching.encoder import Encoder
from spacy_linclass.teaching.teacher import Lesson
from spacy_linclass.training.model import Model
from spacy_linclass.training.tuning import train

SETTINGS = checked(
    TaggerSettings(
        learner=Logistic(learn_rate=0.7),
        epochs=10,
        objective="sequence",
        decoder="viterbi",
        scheme="bio",  # which has half as many tags to learn from the few examples
        miss_cost=5.0,  # since a student misses more than its teacher does
    )
)
SQUARED_LENGTH = 150
"""Of a word's vector, on average. It then counts for as much as so many features."""
STEP_SCALES = {f"{VECTOR}[-1]": 0.3, f"{VECTOR}[0]": 1.0, f"{VECTOR}[1]": 0.3}
"""A word's vector has seen its context already, so those of its neighbours learn more slowly."""


def tagged(lesson: Lesson, docs: Sequence[Doc], encoder: Encoder) -> list[Doc]:
    """Copies of the Docs, with the entities of a head fitted on the lesson, which has some."""
    encoder.words([*lesson.labelled, *docs])  # what is new to its cache is encoded in one go
    key = gold_key(lesson.labelled, lesson.spans_key)
    head = SpanHead(encoder, [outermost_spans(doc, key) for doc in lesson.labelled], lesson.seed)
    copies, reader = [doc.copy() for doc in docs], TokenReader()
    for tokens in map(reader, batches(copies)):
        write_entities(tokens, np.zeros(len(tokens), bool), head.spans(tokens), head.labels)
    return copies


class SpanHead(BySequence):
    """The tagger's CRF, whose rows also hold an encoder's vectors. It is fitted as it is made."""

    def __init__(self, encoder: Encoder, gold: Sequence[TaggedDoc], seed: int) -> None:
        super().__init__(SETTINGS, sorted(labels_in(gold)), None)
        docs = [each.doc for each in gold]
        self._encoder, vectors = encoder, np.concatenate(list(encoder.words(docs)))
        vectors, width = vectors[vectors.any(axis=1)], vectors.shape[1]
        self._mean, deviations = vectors.mean(axis=0), vectors.std(axis=0)
        # A dimension that hardly varies in a few examples must not become huge in other texts.
        deviations = deviations.clip(min=deviations.mean() / 10 or 1)
        self._scales = math.sqrt(SQUARED_LENGTH / width) / deviations

        model = Model(SETTINGS.learner, self.structure, seed, drops_unused_features=False)
        batch, table = GoldBatch.of(gold, TokenReader()(docs), self.labels), model.features
        problem = self.joined([self.problem(batch, table, table.add)], len(table))
        assert problem.step_scales is not None
        for template, scale in STEP_SCALES.items():
            problem.step_scales[dimensions([template], width, table.find)] *= scale
        self._weights = train(model, problem, SETTINGS.epochs).weights
        self._transitions = self._weights.row(problem.transitions) + self.tag_set.transition_mask()

    def rows(self, tokens: Tokens, number: Numbering, labels: Ids | None = None) -> Rows:
        """The vector of white space is 0, and so is that past an edge, in the first row."""
        vectors = np.vstack([np.zeros_like(self._mean), *self._encoder.words(tokens.docs)])
        table = (vectors - self._mean) * self._scales * vectors.any(axis=1, keepdims=True)
        ids = windows(tokens.starts, np.arange(1, len(table), dtype=np.int32), 1)
        features = dimensions(list(STEP_SCALES), table.shape[1], number)
        rows = super().rows(tokens, number, labels)
        return replace(rows, embeddings=Embeddings(table, ids, features))

    def spans(self, tokens: Tokens) -> Spans:
        scores = self._weights.score(self.rows(tokens, self._weights.features.find))
        self.tag_set.forbid(scores, tokens.is_space, np.zeros(len(tokens), bool), tokens.starts)
        tags = best_paths(scores, self._transitions, tokens.starts)
        return self.tag_set.decode(tags).trimmed(tokens.is_space)
