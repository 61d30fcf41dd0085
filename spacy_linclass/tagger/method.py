"""What the tagger needs from a method of finding spans."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.templates.compiled import CompiledTemplates
from spacy_linclass.features.templates.parsing import parse_templates
from spacy_linclass.features.templates.scores import TokenScores
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.learners.problem import Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats
from spacy_linclass.linear.feature_table import FeatureTable, KeyedRows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.comparison import Compare
from spacy_linclass.tagger.gold import GoldBatch
from spacy_linclass.tagger.settings import TaggerSettings


class Method(ABC):
    """Says what the rows and the outputs are, for some settings and labels."""

    outputs: list[str]
    structure: str
    compares_outputs: bool
    """Whether only the differences between a row's scores matter."""

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        self.settings = settings
        self.labels = tuple(labels)
        self.templates = CompiledTemplates(parse_templates(settings.templates))
        self.inverse_temperature = settings.learner.inverse_temperature(len(self.templates.slots))

    def positions(self, tokens: Tokens) -> Tokens:
        """What gets a row of features."""
        return tokens

    def rows(self, tokens: Tokens) -> KeyedRows:
        """Without the previous label."""
        return self.templates.rows(self.positions(tokens))

    @abstractmethod
    def problem(self, batches: Iterable[GoldBatch], table: FeatureTable) -> Problem | None:
        """Encode gold spans, and add their features to the table. None if nothing is known."""

    @abstractmethod
    def decoder(self, weights: Weights) -> "Decoder": ...


class Decoder(ABC):
    """A method with one version of the weights, laid out for prediction."""

    def __init__(self, method: Method, weights: Weights) -> None:
        self.weights = weights
        self._positions = method.positions
        self._scores = TokenScores(method.templates, weights, relative=method.compares_outputs)

    def scores(self, tokens: Tokens) -> Floats:
        return self._scores(self._positions(tokens))

    @abstractmethod
    def spans(self, tokens: Tokens, is_blocked: Flags) -> Spans:
        """The entities, with confidences. None has white space at an edge, or a blocked token."""

    @abstractmethod
    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Compare:
        """For a single document, whose rows times the weights are `scores`."""
