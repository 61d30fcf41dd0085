"""A trainable spaCy component round an estimator. Subclasses translate gold in and answers out."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from spacy_linclass.display.explanation import TopFeatures
from spacy_linclass.features.tokens.batches import TOKENS_PER_BATCH, batches
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear import model_file
from spacy_linclass.pipeline.counted_docs import CountedDocs
from spacy_linclass.pipeline.examples import Pair, as_pairs, prepared
from spacy_linclass.pipeline.overrides import warn_of_overrides
from spacy_linclass.pipeline.seen_texts import SeenTexts, text_key
from spacy_linclass.training.compaction import DROPPED_SHARE
from spacy_linclass.training.estimator import Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.tuning import alternatives

C = TypeVar("C", bound="Component")

MODEL_FILE = "model"


class Component(Pipe):
    """The verbs that spaCy calls, and the methods that all our components offer."""

    kind: ClassVar[str]
    """The factory's name, which a model file must match."""
    tokens_per_batch: ClassVar[int] = TOKENS_PER_BATCH

    def __init__(
        self,
        nlp: Language,
        name: str,
        estimator: Estimator[Any, Any],
        scorer: Callable[..., dict[str, Any]] | None,
    ) -> None:
        self.name = name
        self.vocab = nlp.vocab
        self.scorer = scorer
        self.cfg: dict[str, Any] = {}
        self.estimator = estimator
        self.seen = SeenTexts()
        self._nlp = nlp
        self._added_labels: list[str] = []
        self._counted = CountedDocs()

    def gold(self, examples: Sequence[Pair]) -> list[Any]:
        """The examples as the estimator takes them."""
        raise NotImplementedError

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Write the estimator's answers to the Docs."""
        raise NotImplementedError

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def model(self) -> Model:
        """spaCy's training loop asks for it."""
        return self.estimator.model

    @property
    def labels(self) -> tuple[str, ...]:
        return self.estimator.labels

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def outputs(self) -> tuple[str, ...]:
        """What a feature has a weight for: a categorizer's labels, or a tagger's tags."""
        return self.estimator.outputs

    @property
    def tuned(self) -> dict[str, float]:
        """What `fit` chose on dev."""
        return dict(self.model.tuned)

    def add_label(self, label: str) -> int:
        """Return 1 if the label is new, else 0. Training adds those that it meets by itself."""
        n_before = len(self.labels)
        self.estimator.add_labels([label])
        if label not in self._added_labels:
            self._added_labels.append(label)
        return len(self.labels) - n_before

    # Training

    def fit(
        self: C,
        examples: Iterable[Example | Doc],
        *,
        dev: Iterable[Example | Doc] | None = None,
        resume: bool = False,
        nlp: Language | None = None,
        progress: bool = False,
    ) -> C:
        """Train on Examples or annotated Docs, afresh unless `resume` is set.

        With `dev`, choose the learner's smoothing or penalty and the epoch there. If training
        fails, the component stays as it was. A sourced component needs `nlp`, its new pipeline,
        to find the components before it. `progress` shows a bar, if stderr is a terminal.
        """
        self._nlp = nlp or self._nlp
        corpus = self._prepared(examples, "examples")
        held_out = [] if dev is None else self._prepared(dev, "dev examples")
        if resume and self.model.is_trained:
            estimator, counted, seen = self.estimator.resumed(), deepcopy(self._counted), self.seen
        else:
            estimator, counted, seen = self._untrained(), CountedDocs(), SeenTexts()
        seen = seen.extended(self._annotated(corpus), self._annotated(held_out))
        if n_shared := sum(text_key(doc) in seen.training for doc in self._annotated(held_out)):
            warnings.warn(
                f"{n_shared:,} of the {len(held_out):,} dev documents overlap the training data, "
                f"so tuning {self.name!r} on them favours a model that learns by heart.",
                stacklevel=2,
            )
        learner = estimator.settings.learner
        n_runs = len(alternatives(estimator.model)) if held_out else 1
        n_epochs = n_runs * learner.passes(estimator.epochs_for(len(corpus)))
        with self._bar(n_epochs, progress) as bar, counted.new_among(corpus, learner) as new:
            estimator.fit(self.gold(new), self.gold(held_out), bar.update)
        _ = estimator.model.weights  # so that `fit` itself finds any that diverged
        self.estimator, self._counted, self.seen = estimator, counted, seen
        return self

    def refit(self, examples: Iterable[Example | Doc], *, progress: bool = False) -> None:
        """After `fit` with `dev`, train afresh on both parts, with the settings that it chose."""
        corpus, counted = self._prepared(examples, "examples"), CountedDocs()
        with (
            self._bar(int(self.tuned["epochs"]), progress) as bar,
            counted.new_among(corpus, self.model.learner) as new,
        ):
            estimator = self.estimator.refitted(self.gold(new), bar.update)
        _ = estimator.model.weights
        self.estimator, self._counted = estimator, counted
        self.seen = SeenTexts().extended(self._annotated(corpus))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Forget the weights, and take labels and corpus statistics from the examples."""
        self._nlp = nlp or self._nlp
        examples = [each for each in as_pairs(get_examples()) if each.is_annotated_original()]
        self.estimator, self._counted = self._untrained(self.labels), CountedDocs()
        self.seen = SeenTexts().extended(self._annotated(examples))
        for label in labels or ():
            self.add_label(label)
        hide_gold = self.estimator.runs_user_code
        self.estimator.initialize(
            self.gold(prepared(self._nlp, self, examples, hide_gold=hide_gold))
        )
        if self.model.learner.counts_once:
            self._counted.expect(examples)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: object = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Pass over a batch once. Learners take their own steps: `drop` and `sgd` are ignored."""
        losses = {} if losses is None else losses
        with self._counted.new_among(as_pairs(examples), self.model.learner) as new:
            loss = self.estimator.partial_fit(self.gold(new))
        losses[self.name] = losses.get(self.name, 0.0) + loss
        # spaCy evaluates after the first batch, which may have had no annotation.
        self.model.is_trained |= bool(self.labels)
        return losses

    def finish_update(self, sgd: object) -> None:
        """spaCy calls this after each step. `update` has left nothing to do."""

    def _annotated(self, examples: Sequence[Pair]) -> list[Doc]:
        """The gold Docs that have something to teach this component."""
        if "doc.cats" in self._nlp.get_factory_meta(self.kind).assigns:
            return [gold for _, gold in examples if gold.cats]
        return [gold for _, gold in examples if gold.has_annotation("ENT_IOB")]

    def _bar(self, n_epochs: int, progress: bool) -> "tqdm[Any]":
        is_hidden = not progress or None  # None leaves it to whether stderr is a terminal
        return tqdm(None, self.name, n_epochs, leave=False, unit="epoch", disable=is_hidden)

    def _untrained(self, labels: Sequence[str] = ()) -> Estimator[Any, Any]:
        """With these labels or else the added ones, in their order."""
        estimator = self.estimator.untrained()
        for label in labels or self._added_labels:
            estimator.add_labels([label])
        return estimator

    def _prepared(self, items: Iterable[Example | Doc], what: str) -> list[Pair]:
        examples = as_pairs(items)
        if not examples:
            raise ValueError(f"{self.name!r} was given no {what}.")
        return prepared(self._nlp, self, examples, hide_gold=self.estimator.runs_user_code)

    # Prediction

    def __call__(self, doc: Doc) -> Doc:
        self._require_training()
        self.annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(stream, batch_size, self.tokens_per_batch):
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
        """The Doc as the pipeline hands it to this component, whatever has been set on it since."""
        self._require_training()
        if not isinstance(doc, Doc):
            raise TypeError(f"Give a Doc, such as nlp(text), not a {type(doc).__name__}.")
        [(copy, _)] = prepared(self._nlp, self, [Pair(doc, doc)], hide_gold=True)
        if len(copy) != len(doc):
            raise ValueError("An earlier component changes the tokens. Give nlp(text) as the Doc.")
        return copy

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
            estimator = self.estimator.restored(content)
            added = [label for label in estimator.labels if label in content["added_labels"]]
            counted = CountedDocs(content["counted"])
            seen = SeenTexts.from_dict(content.get("seen", {}))
        configured, stored = self.estimator.settings, estimator.settings
        warn_of_overrides(self._nlp, self.name, configured, stored, config_file)
        self.estimator, self._added_labels, self._counted = estimator, added, counted
        self.seen = seen
        return self
