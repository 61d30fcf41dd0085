"""The half of a component that trains: Examples in, a fitted estimator out."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from typing import Any, TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.formats.gold_spans import labels_of
from spacy_linclass.pipeline.counted_docs import CountedDocs
from spacy_linclass.pipeline.examples import (
    IS_VARIANT,
    Pair,
    as_pairs,
    earlier_components,
    prepared,
)
from spacy_linclass.pipeline.hosts import Hosts, calling_pipeline
from spacy_linclass.pipeline.own_tokens import OwnTokens
from spacy_linclass.pipeline.seen_texts import SeenTexts, text_key
from spacy_linclass.training.estimator import Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.threads import Callback
from spacy_linclass.training.tuning import alternatives

C = TypeVar("C", bound="Trainable")

Training = Callable[[list[Any], Callback], Estimator[Any, Any]]


class Trainable(Pipe):
    """Holds an estimator, with the texts and the tokens that it was trained on."""

    spans_key: str | None = None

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

    def gold(self, examples: Sequence[Pair]) -> list[Any]:
        """The examples as the estimator takes them."""
        raise NotImplementedError

    @property
    def _attributes(self) -> Sequence[str]:
        """The token attributes that the features read."""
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
        if n_shared := sum(text_key(doc) in seen.training for doc in self._texts(held_out)):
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
        is_hidden = not progress or None  # None leaves it to whether stderr is a terminal
        bar = tqdm(None, self.name, n_epochs, leave=False, unit="epoch", disable=is_hidden)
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
        given = [
            each for each in as_pairs(get_examples()) if IS_VARIANT not in each.reference.user_data
        ]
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

    def _annotated(self, examples: Sequence[Pair], *, is_corpus: bool = True) -> list[Pair]:
        """Those that have something to teach this component."""
        return [example for example in examples if example.reference.cats]

    def _texts(self, examples: Sequence[Pair]) -> list[Doc]:
        return [gold for _, gold in self._annotated(examples)]

    def _untrained(self, labels: Sequence[str] = ()) -> Estimator[Any, Any]:
        """With these labels or else the added ones, in their order."""
        estimator = self.estimator.untrained()
        for label in labels or self._added_labels:
            estimator.add_labels([label])
        return estimator

    def _prepared(self, examples: list[Pair], what: str) -> list[Pair]:
        if not examples:
            raise ValueError(f"{self.name!r} was given no {what}.")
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

    def _recut(self, examples: list[Pair]) -> list[Pair]:
        own = self._on_own_tokens([doc for doc, _ in examples])
        return [Pair(doc, gold) for doc, (_, gold) in zip(own, examples, strict=True)]
