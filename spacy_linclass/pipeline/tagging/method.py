"""What the tagger needs from a way of finding spans."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from spacy_linclass.features.templates import PREVIOUS_LABEL, parse_templates
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem
from spacy_linclass.learners.model import Weights
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.pipeline.tagger_settings import TaggerSettings

Annotated = tuple[Tokens, Ids, Flags]
"""A batch of tokens, and the types and begins of its gold spans."""

Decoder = Callable[[Floats, Tokens, Flags], tuple[Ids, Flags, Floats]]
"""From scores, tokens and which are closed, to types, begins and each token's confidence."""


class Method(ABC):
    n_outputs: int
    structure: str

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        self.settings = settings
        self.labels = tuple(labels)
        templates = parse_templates(settings.templates)
        self.templates = [template for template in templates if str(template) != PREVIOUS_LABEL]
        """Those that read the text."""
        self.slope = settings.learner.slope(1 + sum(t.n_features for t in self.templates))

    def places(self, tokens: Tokens) -> Tokens:
        """What gets a row of features."""
        return tokens

    @abstractmethod
    def problem(self, batches: Iterable[Annotated], table: FeatureTable) -> Problem | None:
        """Encode gold spans, and add their features to the table. None if nothing is known."""

    @abstractmethod
    def decoder(self, weights: Weights) -> Decoder: ...
