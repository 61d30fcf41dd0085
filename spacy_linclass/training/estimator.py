"""What the tagger and the categorizer have in common: settings, labels and a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import fields, replace
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np

from spacy_linclass.learners.catalog import LEARNERS
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.feature_table import BIAS
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.limits import MAX_WEIGHT
from spacy_linclass.linear.weights import Override
from spacy_linclass.training.model import Model
from spacy_linclass.training.settings import Settings
from spacy_linclass.training.tuning import Callback, no_callback

E = TypeVar("E", bound="Estimator[Any, Any]")
S = TypeVar("S", bound=Settings)
D = TypeVar("D")
"""A document with its gold."""

NO_GOLD = "None of the examples has a gold label for this component."

NOT_STORED = {"epochs", "max_features", "extra_features", "threads"}
"""All other settings shape the weights, so they are saved with them and win on loading."""


class Described(Protocol):
    """Word vectors, of which a model keeps only what tells one table from another."""

    description: str | None


class Estimator(ABC, Generic[S, D]):
    """Its labels, its weights by name, and saving. Subclasses train, predict and explain.

    Training changes an estimator in place. To be safe from a failure, train `untrained()` or
    `resumed()`, and keep it only once that has succeeded.
    """

    max_labels: ClassVar[int]

    settings: S
    labels: tuple[str, ...] = ()
    model: Model
    vectors: Described | None

    @abstractmethod
    def untrained(self: E, settings: Any = None) -> E:
        """A new estimator without labels or weights, with these settings or else the same."""

    @abstractmethod
    def fit(
        self, corpus: Sequence[D], dev: Sequence[D] = (), callback: Callback = no_callback
    ) -> None:
        """Train for all epochs, from the weights that there are. `dev` is for tuning."""

    @abstractmethod
    def calibrate_on(self: E, trials: Sequence[tuple[E, Sequence[D]]]) -> None:
        """Fit probabilities and threshold to what like models make of documents new to them."""

    def epochs_for(self, n_documents: int) -> int:
        """How many `fit` would run."""
        return self.settings.epochs

    @abstractmethod
    def initialize(self, corpus: Sequence[D]) -> None:
        """Take what `partial_fit` needs to know of the whole corpus."""

    @abstractmethod
    def partial_fit(self, batch: Sequence[D]) -> float:
        """Pass over a batch once, and return the loss."""

    @property
    @abstractmethod
    def outputs(self) -> tuple[str, ...]:
        """What a feature has a weight for: a categorizer's labels, or a tagger's tags."""

    @property
    @abstractmethod
    def runs_user_code(self) -> bool:
        """Whether features call the user's functions, which could read gold from a Doc."""

    @abstractmethod
    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        """The key and the proper name of `template=values`. Refuse one that could never fire."""

    @abstractmethod
    def compact(self, share: float) -> None:
        """Drop the training state, and this share of the weights' sum of squares."""

    def resumed(self: E) -> E:
        """A copy to train on other data, which the long past must not outweigh."""
        twin = copy(self)
        twin.model = deepcopy(self.model)
        twin.model.trainer.restart_average()
        return twin

    def refitted(self: E, corpus: Sequence[Any], callback: Callback) -> E:
        """A copy trained afresh on more data. What tuning chose stays, and so does the calibration,
        to which a tuned threshold refers."""
        twin, tuned = copy(self), self.model.tuned
        twin.model = self.model.untrained(self.model.learner)
        twin.model.features = deepcopy(self.model.features)
        twin.settings = replace(self.settings, epochs=int(tuned["epochs"]), calibrate=False)
        twin.fit(corpus, (), callback)
        twin.settings, twin.model.tuned = self.settings, tuned
        return twin

    def add_labels(self, labels: Iterable[str]) -> None:
        """Those that are new come last, in sorted order."""
        new = set(labels).difference(self.labels)
        for label in new:
            if not isinstance(label, str) or not label:
                raise ValueError(f"A label must be a string that is not empty, not {label!r}.")
        if (n_labels := len(self.labels) + len(new)) > self.max_labels:
            raise ValueError(
                f"There are {n_labels:,} labels, and the limit is {self.max_labels:,}. Merge rare "
                "labels, or split them among components."
            )
        if new:
            if self.model.is_trained:
                self.model.trainer.restart_average()
            self.labels += tuple(sorted(new))
            self.model.resize(len(self.outputs))

    # Weights by name

    def get_weight(self, feature: str, output: str) -> float:
        column, weights = self.column_of(output), self.model.weights
        row = weights.features.id_of(self._identify(feature)[0])
        return float(weights.row(row)[column]) if row >= 0 else 0.0

    def set_weight(self, feature: str, output: str, weight: float) -> None:
        weight = checked_number("weight", weight, low=-MAX_WEIGHT, high=MAX_WEIGHT)
        column = self.column_of(output)
        self.model.override(Override(*self._identify(feature), column, weight))

    def top_features(self, n: int) -> dict[str, list[tuple[str, float]]]:
        n = int(checked_number("n", n, low=1))
        weights = self.model.weights
        # One dimension of a vector says nothing to a reader.
        is_ranked = np.array(
            [not name.startswith((BIAS, VECTOR)) for name in weights.features.names]
        )
        strongest = weights.strongest(n, is_ranked, centred=self.model.outputs_compete)
        return dict(zip(self.outputs, strongest, strict=True))

    def column_of(self, output: str) -> int:
        if output not in self.outputs:
            raise ValueError(
                f"The model has no output {output!r}, only {list(self.outputs)}. "
                "`add_label` adds more."
            )
        return self.outputs.index(output)

    def _identify(self, feature: str) -> tuple[int, str]:
        if feature == BIAS:
            return feature_key(BIAS), BIAS
        template, _, values = feature.partition("=")
        table = self.model.weights.features
        try:
            return self.parse_feature(template, values)
        except ValueError:
            # A token may hold a space, and then only the model can tell where its values part.
            if feature not in table.names:
                raise
            return int(table.index.keys()[table.names.index(feature)]), feature

    # Saving

    def to_dict(self) -> dict[str, Any]:
        learner = self.settings.learner
        settings = {k: v for k, v in vars(self.settings).items() if k not in NOT_STORED}
        return {
            "settings": settings | {"learner": {"name": learner.name, **vars(learner)}},
            "labels": list(self.labels),
            "tuned": dict(self.model.tuned),
            "model": self.model.to_dict(),
            "vectors": self.vectors and self.vectors.description,
        }

    def restored(self: E, content: dict[str, Any]) -> E:
        """A new estimator from what `to_dict` returned. This one lends the settings not stored."""
        before = {x.name: x.metadata["before"] for x in fields(self.settings) if x.metadata}
        stored = before | content["settings"]
        saved = {name: stored[name] for name in vars(self.settings) if name not in NOT_STORED}
        learner = dict(saved["learner"])
        saved["learner"] = LEARNERS[learner.pop("name")](**learner)
        result = self.untrained(replace(self.settings, **saved))
        result.add_labels(content["labels"])  # which checks them
        result.labels = tuple(dict.fromkeys(content["labels"]))
        tuned = dict(content["tuned"])
        for name, value in tuned.items():
            checked_number(name, value, low=0)
        result.model = result.model.untrained(result.settings.learner.replace(tuned))
        result.model.tuned = tuned
        result.model.restore(content["model"], len(result.outputs))
        if result.vectors:
            result.vectors.description = content["vectors"] and str(content["vectors"])
        return result
