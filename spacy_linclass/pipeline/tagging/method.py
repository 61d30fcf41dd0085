"""What the tagger needs from a way of finding spans."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from spacy_linclass.features.templates import PREVIOUS_LABEL, parse_templates
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.learners.learner import Problem
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.tagger_settings import TaggerSettings

Annotated = tuple[Tokens, Ids, Flags]
"""A batch of tokens, and the types and begins of its gold spans."""

Decoder = Callable[[Floats, Tokens, Flags], tuple[Ids, Flags, Floats]]
"""From scores, tokens and which are closed, to types, begins and each token's confidence."""


@dataclass(frozen=True)
class Duel:
    """At one row, the output that was chosen and its rival. None stands for a score of 0."""

    token: int
    row: int
    answer: int | None
    rival: int | None

    def difference(self, scores: Floats | Doubles) -> float:
        ours, theirs = (0 if k is None else float(scores[k]) for k in (self.answer, self.rival))
        return ours - theirs


@dataclass(frozen=True)
class Contest:
    """The tags of some tokens against the runner-up's."""

    answer: list[str]
    runner_up: list[str]
    lead: float
    duels: list[Duel]
    links: list[tuple[int, str, float]] = field(default_factory=list)
    """What ties a tag to its neighbours adds to the lead too: a token, a name and an amount."""
    note: str = ""


Referee = Callable[[range], Contest]


class Method(ABC):
    outputs: list[str]
    structure: str
    compares_outputs: bool
    """Whether only the differences between a row's scores matter."""

    def __init__(self, settings: TaggerSettings, labels: Sequence[str]) -> None:
        self.settings = settings
        self.labels = tuple(labels)
        templates = parse_templates(settings.templates)
        self.templates = [template for template in templates if str(template) != PREVIOUS_LABEL]
        """Those that read the text."""
        self.slope = settings.learner.slope(1 + sum(t.n_features for t in self.templates))

    @property
    def n_outputs(self) -> int:
        return len(self.outputs)

    def places(self, tokens: Tokens) -> Tokens:
        """What gets a row of features."""
        return tokens

    @abstractmethod
    def problem(self, batches: Iterable[Annotated], table: FeatureTable) -> Problem | None:
        """Encode gold spans, and add their features to the table. None if nothing is known."""

    @abstractmethod
    def decoder(self, weights: Weights) -> Decoder: ...

    @abstractmethod
    def referee(
        self,
        weights: Weights,
        scores: Doubles,
        tokens: Tokens,
        is_closed: Flags,
        types: Ids,
        begins: Flags,
    ) -> Referee:
        """Set what the decoder found in a single document against the runner-up, at any places."""
