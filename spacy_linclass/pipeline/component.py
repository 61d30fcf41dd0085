"""A spaCy component round an estimator. Subclasses translate gold in and answers out."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, TypeVar, overload

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_linclass.data.copies import SeenTexts
from spacy_linclass.data.explanation import TopFeatures
from spacy_linclass.data.gold import labels_of
from spacy_linclass.data.keys import IS_TAUGHT, IS_VARIANT
from spacy_linclass.data.untokenized import Untokenized, about_n_tokens, tokenized
from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear import model_file
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.messages import check_characters, progress_bar
from spacy_linclass.pipeline.counted_docs import CountedDocs
from spacy_linclass.pipeline.examples import Pair, Scorer, as_pairs
from spacy_linclass.pipeline.host.earlier import earlier_components, prepared
from spacy_linclass.pipeline.host.hosts import Hosts
from spacy_linclass.pipeline.host.internals import calling_pipeline
from spacy_linclass.pipeline.host.overrides import warn_of_overrides
from spacy_linclass.pipeline.host.own_tokens import OwnTokens
from spacy_linclass.training.compaction import DROPPED_SHARE
from spacy_linclass.training.estimator import Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.tuning import Callback, alternatives

C = TypeVar("C", bound="Component")

Training = Callable[[list[Any], Callback], Estimator[Any, Any]]


class Component(Pipe):
    """Holds an estimator, with the texts and the tokens that it was trained on. It has the verbs
    that spaCy calls, and the methods that all our components offer."""

    kind: ClassVar[str]
    """The factory's name, which a model file must match."""

    spans_key: str | None = None

    def __init__(
        self,
        nlp: Language,
        name: str,
        estimator: Estimator[Any, Any],
        scorer: Scorer | None,
    ) -> None:
        self.name = name
        self.vocab = nlp.vocab
        self.scorer = scorer
        self.cfg: dict[str, Any] = {}
        self.estimator = estimator
        self.seen = SeenTexts()
        self._hosts = Hosts(nlp, self)
        self._own_tokens = OwnTokens(self._hosts)
        self._added_labels: list[str] = []
        self._counted = CountedDocs()

    def __setattr__(self, attribute: str, value: Any) -> None:
        super().__setattr__(attribute, value)
        if attribute == "name" and (nlp := calling_pipeline()):
            self._join(nlp)

    def _join(self, nlp: Language) -> None:
        self._hosts.add(nlp)
        self._own_tokens.forget_pipelines()

    # What a subclass gives

    def gold(self, examples: Sequence[Pair]) -> list[Any]:
        """The examples as the estimator takes them."""
        raise NotImplementedError

    def annotate(self, docs: Sequence[Doc]) -> None:
        """Write the estimator's answers to the Docs."""
        raise NotImplementedError

    def can_learn(self, docs: Sequence[Doc]) -> bool:
        """Whether their gold holds something to tell apart."""
        raise NotImplementedError

    def describe(self, feature: str) -> str:
        """The feature in words."""
        raise NotImplementedError

    def _confidences(self, docs: Sequence[Doc]) -> Doubles:
        """`confidence` for one batch."""
        raise NotImplementedError

    def _annotated(self, examples: Sequence[Pair], *, is_corpus: bool = True) -> list[Pair]:
        """Those that have gold of this component's kind."""
        raise NotImplementedError

    @property
    def _attributes(self) -> Sequence[str]:
        """The token attributes that the features read."""
        raise NotImplementedError

    # Labels and state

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
        check_characters(str(label), "The label")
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
        fails, the component stays as it was. `nlp` is the pipeline to train in, by default the one
        that made the Docs. `progress` shows a bar, if stderr is a terminal.
        """
        self._hosts.train_in(nlp, given := as_pairs(examples))
        corpus = self._prepared(given, "examples")
        held_out = [] if dev is None else self._prepared(as_pairs(dev), "dev examples")
        if resume and self.model.is_trained:
            estimator, counted, seen = self.estimator.resumed(), deepcopy(self._counted), self.seen
            corpus, held_out = self._recut(corpus), self._recut(held_out)
            own_tokens = self._own_tokens
            self._warn_of_forgetting(corpus)
        else:
            estimator, counted, seen = self._untrained(), CountedDocs(), SeenTexts()
            own_tokens = self._own_tokens.of_corpus([doc for doc, _ in corpus])
        seen = seen.extended(self._texts(corpus), self._texts(held_out))
        if n_shared := sum(seen.training.holds(self._texts(held_out))):
            warnings.warn(
                f"{n_shared:,} of the {len(held_out):,} dev documents overlap the training data, "
                f"so tuning {self.name!r} on them favours a model that learns by heart.",
                stacklevel=2,
            )

        def train(gold: list[Any], callback: Callback) -> Estimator[Any, Any]:
            estimator.fit(gold, self.gold(held_out), callback)
            return estimator

        n_runs = len(alternatives(estimator.model)) if held_out else 1
        n_epochs = n_runs * estimator.settings.learner.passes(estimator.epochs_for(len(corpus)))
        self._train(train, corpus, counted, n_epochs, progress)
        self.seen, self._own_tokens = seen, own_tokens
        return self

    def refit(self, examples: Iterable[Example | Doc], *, progress: bool = False) -> None:
        """After `fit` with `dev`, train afresh on both parts, with the settings that it chose."""
        corpus, n_epochs = self._prepared(as_pairs(examples), "examples"), int(self.tuned["epochs"])
        self._train(self.estimator.refitted, corpus, CountedDocs(), n_epochs, progress)
        self.seen = SeenTexts().extended(self._texts(corpus))

    def calibrate_on(self, trials: Sequence[tuple["Component", Sequence[Doc]]]) -> None:
        """From components that were trained like this one, each with gold Docs new to it."""
        gold = (x.gold(x._prepared(as_pairs(docs), "examples")) for x, docs in trials)
        self.estimator.calibrate_on(
            [(x.estimator, own) for (x, _), own in zip(trials, gold, strict=True)]
        )

    def with_gold(self, docs: Sequence[Doc]) -> list[Doc]:
        """Those that have the user's gold of this component's kind."""
        return self._texts(as_pairs(docs))

    def _warn_of_forgetting(self, corpus: Sequence[Pair]) -> None:
        n_absent = len(set(self.labels) - labels_of(*(gold for _, gold in corpus)))
        if 2 * n_absent > len(self.labels):
            warnings.warn(
                f"The new data lacks {n_absent:,} of the {len(self.labels):,} labels of "
                f"{self.name!r}, which may get worse at those. Score it on your earlier dev data. "
                "The safe way is to train afresh, on the earlier and the new data together.",
                stacklevel=3,
            )

    def _train(
        self,
        train: Training,
        corpus: list[Pair],
        counted: CountedDocs,
        n_epochs: int,
        progress: bool,
    ) -> None:
        """Keep the estimator that `train` returns, unless it fails."""
        bar = progress_bar(self.name, n_epochs, "epoch", is_wanted=progress)
        with bar, counted.new_among(corpus, self.model.learner) as new:
            estimator = train(self.gold(new), bar.update)
        _ = estimator.model.weights  # so that training itself finds any that diverged
        self.estimator, self._counted = estimator, counted

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Forget the weights, and take labels and corpus statistics from the examples."""
        given = [each for each in as_pairs(get_examples()) if not IS_VARIANT.get(each.reference)]
        self._hosts.train_in(nlp, examples := self._annotated(given))
        self.estimator, self._counted = self._untrained(self.labels), CountedDocs()
        self.seen = SeenTexts().extended(self._texts(examples))
        for label in labels or ():
            self.add_label(label)
        corpus = self._prepared(examples, "examples") if examples else []
        self._own_tokens = self._own_tokens.of_corpus([doc for doc, _ in corpus])
        self.estimator.initialize(self.gold(corpus))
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
        batch = self._annotated(as_pairs(examples), is_corpus=False)
        if not (self.model.is_trained or self._own_tokens.rules):
            self._own_tokens = self._own_tokens.of_corpus([doc for doc, _ in batch])
        with self._counted.new_among(self._recut(batch), self.model.learner) as new:
            loss = self.estimator.partial_fit(self.gold(new))
        losses[self.name] = losses.get(self.name, 0.0) + loss
        # spaCy evaluates after the first batch, which may have had no annotation.
        self.model.is_trained |= bool(self.labels)
        return losses

    def finish_update(self, sgd: object) -> None:
        """spaCy calls this after each step. `update` has left nothing to do."""

    def _texts(self, examples: Sequence[Pair]) -> list[Doc]:
        return [gold for _, gold in self._annotated(examples) if not IS_TAUGHT.get(gold)]

    def _untrained(self, labels: Sequence[str] = ()) -> Estimator[Any, Any]:
        """With these labels or else the added ones, in their order."""
        estimator = self.estimator.untrained()
        for label in labels or self._added_labels:
            estimator.add_labels([label])
        return estimator

    def _prepared(self, examples: list[Pair], what: str) -> list[Pair]:
        if not examples:
            raise ValueError(f"{self.name!r} was given no {what}.")
        if (
            any(isinstance(doc, Untokenized) for doc, _ in examples)
            and not self.takes_untokenized()
        ):
            examples = as_pairs(tokenized(doc) for doc, _ in examples)
        hide_gold = self.estimator.runs_user_code
        return prepared(
            self._hosts.main, self.needs(), examples, self.spans_key, hide_gold=hide_gold
        )

    def needs(self) -> Sequence[str]:
        """The earlier components that must run for its tokens and its features."""
        if self._reads_annotations() or "norm" in self._attributes:  # a ruler may set the norm
            return earlier_components(self._hosts.main, self)
        return self._hosts.retokenizing()

    # Tokens

    def takes_untokenized(self) -> bool:
        """Whether it learns from `Untokenized` Docs as they are, and predicts on them."""
        return False

    def _would_cut(self, texts: Sequence[Any]) -> bool:
        """Whether these are strings, of which our tokenizer gives it its tokens. spaCy is to refuse
        a text that is too long, as everywhere else."""
        self._require_training()
        return (
            self._own_tokens.are_ours
            and all(issubclass(kind, str) for kind in set(map(type, texts)))
            and max(map(len, texts), default=0) <= self._hosts.main.max_length
        )

    def _reads_annotations(self) -> bool:
        read = (get_attribute(name) for name in self._attributes)
        return self.estimator.runs_user_code or any(each.needs_annotation for each in read)

    def _on_own_tokens(self, docs: Sequence[Doc]) -> Sequence[Doc]:
        """`docs` itself, unless some must be cut again to have the tokens of training."""
        own = self._own_tokens(docs)
        if own is not docs and self._reads_annotations():
            self._own_tokens.warn_once(self.name)
            return docs
        return own

    def _before_memory_zone(self, vocab: Vocab) -> None:
        self._own_tokens.before_memory_zone(vocab)

    def _recut(self, examples: list[Pair]) -> list[Pair]:
        own = self._on_own_tokens([doc for doc, _ in examples])
        return [Pair(doc, gold) for doc, (_, gold) in zip(own, examples, strict=True)]

    # Prediction

    def __call__(self, doc: Doc) -> Doc:
        self._require_training()
        self.annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(stream, batch_size, length=about_n_tokens):
            try:
                self._require_training()
                self.annotate(batch)
            except Exception:
                # Once more one by one, so that the error handler gets only the Docs that fail.
                yield from super().pipe(batch)
            else:
                yield from batch

    @overload
    def confidence(self, docs: Doc) -> float: ...

    @overload
    def confidence(self, docs: Sequence[Doc]) -> list[float]: ...

    def confidence(self, docs: Doc | Sequence[Doc]) -> float | list[float]:
        """How far to trust its answer, from 0 to 1: a categorizer's best label, or that all of a
        tagger's entities are right and none is missed."""
        self._require_training()
        if isinstance(docs, Doc):
            return self.confidence([docs])[0]
        parts = map(self._confidences, batches(docs, length=about_n_tokens))
        return [each for part in parts for each in part.tolist()]

    def set_threshold(self, threshold: float | None) -> None:
        """None leaves it to the estimator. Its pipelines save it in their configs."""
        if threshold is None:
            self.cfg.pop("threshold", None)
        else:
            self.cfg["threshold"] = checked_number("threshold", threshold, low=0, high=1)
        for nlp in self._hosts.all:
            for name in (name for name, pipe in nlp.components if pipe is self):
                nlp.get_pipe_config(name)["threshold"] = self.given_threshold

    @property
    def given_threshold(self) -> float | None:
        # `spacy find-threshold` writes to cfg, so it is read at each use.
        return None if (given := self.cfg.get("threshold")) is None else float(given)

    def _as_it_arrives(self, doc: Doc) -> Doc:
        self._require_training()
        return self._hosts.as_it_arrives(doc, self.spans_key)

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
        outputs = self.estimator.top_features(n)
        names = {name for features in outputs.values() for name, _ in features}
        return TopFeatures(outputs, {name: self.describe(name) for name in names})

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
        try:
            return model_file.dump({"kind": self.kind} | self.estimator.to_dict() | own)
        except UnicodeEncodeError as error:
            check_characters(error.object, f"A label or a feature of {self.name!r}")
            raise

    def from_bytes(self: C, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> C:
        return self._load(bytes_data, "these bytes")

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        model_file.write(Path(path) / model_file.NAME, self.to_bytes())

    def from_disk(self: C, path: str | Path, *, exclude: Iterable[str] = ()) -> C:
        file = Path(path) / model_file.NAME
        return self._load(file.read_bytes(), str(file), Path(path).parent / "config.cfg")

    def _load(self: C, data: bytes, origin: str, config_file: Path | None = None) -> C:
        with model_file.reading(data, f"{self.name!r} from {origin}") as content:
            if content["kind"] != self.kind:
                raise ValueError(f"it holds a {content['kind']} model, not a {self.kind} model")
            estimator = self.estimator.restored(content)
            added = [label for label in estimator.labels if label in content["added_labels"]]
            counted = CountedDocs(content["counted"])
            seen = SeenTexts.from_dict(content.get("seen", {}))
            own_tokens = self._own_tokens.restored(content)
        configured, stored = self.estimator.settings, estimator.settings
        warn_of_overrides(self._hosts.main, self.name, configured, stored, config_file)
        self.estimator, self._added_labels, self._counted = estimator, added, counted
        self.seen, self._own_tokens = seen, own_tokens
        return self
