"""A spaCy component round an estimator. Subclasses translate gold in and answers out."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from spacy.tokens import Doc

from spacy_linclass.display.explanation import TopFeatures
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear import model_file
from spacy_linclass.pipeline.counted_docs import CountedDocs
from spacy_linclass.pipeline.overrides import warn_of_overrides
from spacy_linclass.pipeline.seen_texts import SeenTexts
from spacy_linclass.pipeline.trainable import Trainable
from spacy_linclass.training.compaction import DROPPED_SHARE
from spacy_linclass.training.estimator import Estimator

C = TypeVar("C", bound="Component")

MODEL_FILE = "model"


class Component(Trainable):
    """The verbs that spaCy calls, and the methods that all our components offer."""

    kind: ClassVar[str]
    """The factory's name, which a model file must match."""

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Write the estimator's answers to the Docs."""
        raise NotImplementedError

    # Prediction

    def __call__(self, doc: Doc) -> Doc:
        self._require_training()
        self.annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(stream, batch_size):
            try:
                self._require_training()
                self.annotate(batch)
            except Exception:
                # Once more one by one, so that the error handler gets only the Docs that fail.
                yield from super().pipe(batch)
            else:
                yield from batch

    def _configure_threshold(self, threshold: float | None) -> None:
        if threshold is not None:
            self.cfg["threshold"] = checked_number("threshold", threshold, low=0, high=1)

    def _threshold_or(self, fitted: float) -> float:
        # `spacy find-threshold` writes to cfg, so it is read at each use.
        configured = self.cfg.get("threshold")
        return float(fitted if configured is None else configured)

    def _as_it_arrives(self, doc: Doc) -> Doc:
        self._require_training()
        return self._hosts.as_it_arrives(doc)

    def _require_training(self) -> None:
        if not self.model.is_trained:
            raise ValueError(
                f"The component {self.name!r} is not trained. Call "
                f"nlp.get_pipe({self.name!r}).fit(examples), or train it with `spacy train` or "
                "nlp.update. The examples must hold gold labels for it."
            )

    # Weights

    def get_weight(self, feature: str, output: str) -> float:
        """0 for a feature that the model does not know."""
        return self.estimator.get_weight(feature, output)

    def set_weight(self, feature: str, output: str, weight: float) -> None:
        """The weight is saved with the model, and holds until the model is trained afresh."""
        self.estimator.set_weight(feature, output, weight)

    def top_features(self, n: int = 10) -> TopFeatures:
        """For each output, the `n` features that speak most for it."""
        self._require_training()
        return TopFeatures(self.estimator.top_features(n))

    def compact(self: C, drop: float = DROPPED_SHARE) -> C:
        """Drop the training state, and the smallest weights: this share of their sum of squares."""
        self._require_training()
        self.estimator.compact(checked_number("drop", drop, low=0, high=1))
        self._counted = CountedDocs()
        return self

    # Saving

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        own = {
            "added_labels": self._added_labels,
            "counted": self._counted.to_bytes(),
            "seen": self.seen.to_dict(),
            "tokenizer": self._own_tokens.rules,
        }
        return model_file.dump({"kind": self.kind} | self.estimator.to_dict() | own)

    def from_bytes(self: C, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> C:
        return self._load(bytes_data, "these bytes")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        model_file.write(Path(path) / MODEL_FILE, self.to_bytes())

    def from_disk(self: C, path: str | Path, *, exclude: Iterable[str] = ()) -> C:
        file = Path(path) / MODEL_FILE
        return self._load(file.read_bytes(), str(file), Path(path).parent / "config.cfg")

    def _load(self: C, data: bytes, origin: str, config_file: Path | None = None) -> C:
        with model_file.reading(data, f"{self.name!r} from {origin}") as content:
            if content["kind"] != self.kind:
                raise ValueError(f"it holds a {content['kind']} model, not a {self.kind} model")
            estimator = self._restored(content)
            added = [label for label in estimator.labels if label in content["added_labels"]]
            counted = CountedDocs(content["counted"])
            seen = SeenTexts.from_dict(content.get("seen", {}))
            own_tokens = self._own_tokens.restored(content)
        configured, stored = self.estimator.settings, estimator.settings
        warn_of_overrides(self._hosts.main, self.name, configured, stored, config_file)
        self.estimator, self._added_labels, self._counted = estimator, added, counted
        self.seen, self._own_tokens = seen, own_tokens
        return self

    def _restored(self, content: dict[str, Any]) -> Estimator[Any, Any]:
        return self.estimator.restored(content)
