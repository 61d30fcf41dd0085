"""What the tagger needs from a method of finding spans."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.features.templates.compiled import CompiledTemplates
from spacy_linclass.features.templates.parsing import parse_templates
from spacy_linclass.features.templates.scores import TokenScores
from spacy_linclass.features.templates.vector_window import VectorScores, embeddings
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.learners.problem import Problem, stack_problems
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids
from spacy_linclass.linear.feature_table import FeatureTable, Numbering
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.comparison import Comparer
from spacy_linclass.tagger.confidence import Decoded
from spacy_linclass.tagger.gold import GoldBatch
from spacy_linclass.tagger.settings import TaggerSettings


class Method(ABC):
    """Says what the rows and the outputs are, for some settings and labels."""

    outputs: list[str]
    structure: str
    compares_outputs: bool
    """Whether only the differences between a row's scores matter."""

    def __init__(
        self, settings: TaggerSettings, labels: Sequence[str], vectors: WordVectors | None
    ) -> None:
        self.settings = settings
        self.vectors = vectors
        self.labels = tuple(labels)
        self.templates = CompiledTemplates(parse_templates(settings.templates))
        self.inverse_temperature = settings.learner.inverse_temperature(len(self.templates.slots))

    def positions(self, tokens: Tokens) -> Tokens:
        """What gets a row of features."""
        return tokens

    def rows(self, tokens: Tokens, number: Numbering, labels: Ids | None = None) -> Rows:
        """With the previous label only if `labels` gives the tags' value ids."""
        positions = self.positions(tokens)
        rows = number(self.templates.rows(positions, labels))
        if self.vectors is None:
            return rows
        return replace(rows, embeddings=embeddings(self.vectors, positions, number))

    @abstractmethod
    def problem(self, batch: GoldBatch, table: FeatureTable, number: Numbering) -> Problem:
        """Encode gold spans, of which some token is known.

        `number` gives the tokens' features their ids. Those of new tags always join the table.
        """

    def joined(self, parts: Sequence[Problem], n_features: int) -> Problem:
        return stack_problems(parts)

    @abstractmethod
    def decoder(self, weights: Weights, longest_span: int) -> "Decoder":
        """`longest_span` is the most tokens that a gold entity had in training."""


class Decoder(ABC):
    """A method with one version of the weights, laid out for prediction."""

    def __init__(self, method: Method, weights: Weights) -> None:
        self.weights = weights
        self._positions = method.positions
        vectors, relative = method.vectors, method.compares_outputs
        self._scores = TokenScores(method.templates, weights, relative=relative)
        self._vector_scores = vectors and VectorScores(vectors, weights, relative=relative)

    def scores(self, tokens: Tokens) -> Floats:
        positions = self._positions(tokens)
        scores = self._scores(positions)
        if self._vector_scores:
            scores += self._vector_scores(positions)
        return scores

    @abstractmethod
    def spans(self, tokens: Tokens, is_blocked: Flags) -> Spans:
        """The entities, with confidences. None has white space at an edge, or a blocked token."""

    @abstractmethod
    def decoded(self, tokens: Tokens, is_blocked: Flags) -> Decoded:
        """With each token's probability that an entity starts there, whether or not one does."""

    @abstractmethod
    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Comparer:
        """For a single document, whose rows times the weights are `scores`."""
