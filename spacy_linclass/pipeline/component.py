"""What the tagger and the categorizer share: the verbs of a trainable spaCy component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any, ClassVar, Generic, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from spacy_linclass.features.lexicon import Lexicon
from spacy_linclass.learners.compaction import CANNOT_LEARN
from spacy_linclass.learners.learner import Problem, checked_number
from spacy_linclass.learners.model import Model
from spacy_linclass.learners.tuning import Judge, Tick, train, tune
from spacy_linclass.pipeline.examples import TOKENS_PER_BATCH, Pair, as_pairs, batches, prepared
from spacy_linclass.pipeline.ledger import Ledger
from spacy_linclass.pipeline.named_weights import NamedWeights
from spacy_linclass.pipeline.saving import SavedPipe
from spacy_linclass.pipeline.settings import Settings

DROPPED_SHARE = 0.01

S = TypeVar("S", bound=Settings)
C = TypeVar("C", bound="LinearComponent[Any]")


# Generic stands first, since in early spaCy 3.8 a Pipe keeps later bases from seeing subclasses.
class LinearComponent(Generic[S], NamedWeights, SavedPipe):
    """Subclasses turn Examples into a Problem, and scores into annotations."""

    kind: ClassVar[str]
    """The factory's name, which a model file must match."""
    drops_idle_features: ClassVar[bool]
    max_labels: ClassVar[int]
    tokens_per_batch: ClassVar[int] = TOKENS_PER_BATCH

    model: Model
    _ledger: Ledger
    _tuned: dict[str, float]

    def __init__(
        self, nlp: Language, name: str, settings: S, scorer: Callable[..., dict[str, Any]] | None
    ) -> None:
        self.name = name
        self.vocab = nlp.vocab
        self.scorer = scorer
        self.cfg: dict[str, Any] = {}
        self._nlp = nlp
        self._lexicon = Lexicon()
        self._settings = settings
        self._labels: list[str] = []
        self._added_labels: list[str] = []
        self._reset()

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._labels)

    @property
    def label_data(self) -> list[str]:
        return list(self._labels)

    @property
    def tuned(self) -> dict[str, float]:
        """What `fit` chose on dev."""
        return dict(self._tuned)

    def add_label(self, label: str) -> int:
        """Return 1 if the label is new, else 0. Training adds those that it meets by itself."""
        n_before = len(self._labels)
        self._include_labels([label])
        if label not in self._added_labels:
            self._added_labels.append(label)
        return len(self._labels) - n_before

    def __call__(self, doc: Doc) -> Doc:
        self._require_training()
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(stream, batch_size, self.tokens_per_batch):
            try:
                self._require_training()
                self._annotate(batch)
            except Exception:
                # Once more one by one, so that the error handler gets only the Docs that fail.
                yield from super().pipe(batch)
            else:
                yield from batch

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
        training = self._prepare(examples, "examples")
        held_out = [] if dev is None else self._prepare(dev, "dev examples")
        before = dict(vars(self))
        is_resumed = resume and self.model.is_trained
        n_runs = len(self._settings.learner.alternatives()) if held_out and not is_resumed else 1
        n_epochs = n_runs * self._settings.learner.passes(self._settings.epochs)
        bar = {"desc": self.name, "unit": "epoch", "disable": None if progress else True}
        try:
            with tqdm(total=n_epochs, leave=False, **bar) as epochs:
                (self._resume if is_resumed else self._fit_afresh)(
                    training, held_out, epochs.update
                )
            _ = self.model.weights  # so that `fit` itself finds any that diverged
        except BaseException:
            vars(self).update(before)
            raise
        return self

    def compact(self: C, drop: float = DROPPED_SHARE) -> C:
        """Drop the training state, and the smallest weights: this share of their sum of squares."""
        self._require_training()
        share = checked_number("drop", drop, low=0, high=1)
        self.model, self._ledger = self.model.compacted(share, self._must_stay_exact), Ledger()
        return self

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Forget the weights, and take labels and corpus statistics from the examples."""
        self._nlp = nlp or self._nlp
        examples = as_pairs(get_examples())
        self._reset()
        for label in labels or ():
            self.add_label(label)
        self._include_labels(self._gold_labels(examples))
        self._study_corpus(examples)
        if self._settings.learner.counts_once:
            self._ledger.expect(examples)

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
        losses.setdefault(self.name, 0.0)
        if problem := self._next_problem(as_pairs(examples)):
            losses[self.name] += self.model.learn(problem)
        # spaCy evaluates after the first batch, which may have had no annotation.
        self.model.is_trained |= bool(self._labels)
        return losses

    def finish_update(self, sgd: object) -> None:
        """spaCy calls this after each step. `update` has left nothing to do."""

    # What a subclass provides

    def _gold_labels(self, examples: Sequence[Pair]) -> set[str]:
        raise NotImplementedError

    def _n_outputs(self) -> int:
        raise NotImplementedError

    def _problem(self, examples: Sequence[Pair], *, is_corpus: bool = False) -> Problem | None:
        """Encode examples, and add their features to the model. None if none is annotated.

        If they are the whole corpus, take its statistics first.
        """
        raise NotImplementedError

    def _judge(self, dev: Sequence[Pair]) -> Judge:
        raise NotImplementedError

    def _annotate(self, docs: Sequence[Doc]) -> None:
        raise NotImplementedError

    def _runs_user_code(self) -> bool:
        """Whether features call the user's functions, which could read gold from a Doc."""
        raise NotImplementedError

    def _must_stay_exact(self, feature: str) -> bool:
        return False

    def _structure(self) -> str:
        return self._settings.multiclass

    def _check_corpus(self, examples: Sequence[Pair]) -> None:
        """Refuse a corpus from which nothing can be learned."""

    def _study_corpus(self, examples: Sequence[Pair]) -> None:
        """In `initialize`: take what `update` will need to know of the whole corpus."""

    def _finish_fit(self, corpus: Problem | None, dev: Sequence[Pair]) -> None:
        """After the last epoch. `corpus` is None if training was resumed."""

    def _reset(self) -> None:
        """Start an empty model from the settings and labels. Assign attributes; never mutate."""
        self.model = Model(
            self._settings.learner,
            self._structure(),
            self._settings.seed,
            drops_idle_features=self.drops_idle_features,
        )
        self.model.resize(self._n_outputs())
        self._ledger = Ledger()
        self._tuned = {}

    # The shared machinery

    def _current_lexicon(self) -> Lexicon:
        if self._lexicon.is_full:
            self._lexicon = Lexicon()
        return self._lexicon

    def _include_labels(self, labels: Iterable[str]) -> None:
        new = set(labels).difference(self._labels)
        for label in new:
            if not isinstance(label, str) or not label:
                raise ValueError(f"A label must be a string that is not empty, not {label!r}.")
        if len(self._labels) + len(new) > self.max_labels:
            raise ValueError(
                f"{self.name!r} was given {len(self._labels) + len(new):,} labels, and the limit "
                f"is {self.max_labels:,}. Merge rare labels, or split them among components."
            )
        if new:
            if self.model.is_trained:
                self.model.trainer.change_course()
            self._labels += sorted(new)
            self.model.resize(self._n_outputs())

    def _prepare(self, items: Iterable[Example | Doc], what: str) -> list[Pair]:
        examples = as_pairs(items)
        if not examples:
            raise ValueError(f"{self.name!r} was given no {what}.")
        return prepared(self._nlp, self, examples, hide_gold=self._runs_user_code())

    def _as_it_arrives(self, doc: Doc) -> Doc:
        """The Doc as the pipeline hands it to this component, whatever has been set on it since."""
        self._require_training()
        if not isinstance(doc, Doc):
            raise TypeError(f"Give a Doc, such as nlp(text), not a {type(doc).__name__}.")
        [(copy, _)] = prepared(self._nlp, self, [Pair(doc, doc)], hide_gold=True)
        if len(copy) != len(doc):
            raise ValueError("An earlier component changes the tokens. Give nlp(text) as the Doc.")
        return copy

    def _next_problem(self, examples: Sequence[Pair], *, is_corpus: bool = False) -> Problem | None:
        if self.model.is_compact:
            raise ValueError(CANNOT_LEARN)
        self._include_labels(self._gold_labels(examples))
        if not self._settings.learner.counts_once:
            return self._problem(examples, is_corpus=is_corpus)
        uncounted = self._ledger.uncounted(examples)
        problem = self._problem([examples[i] for i in uncounted], is_corpus=is_corpus)
        self._ledger.record(uncounted.values())
        return problem

    def _fit_afresh(self, examples: Sequence[Pair], dev: Sequence[Pair], tick: Tick) -> None:
        self._labels = list(self._added_labels)
        self._reset()
        problem = self._next_problem(examples, is_corpus=True)
        if not (problem and self._labels):
            raise ValueError(f"None of the examples for {self.name!r} has a gold label.")
        self._check_corpus(examples)
        learner, epochs = self._settings.learner, self._settings.epochs
        if dev:
            options = learner.alternatives()
            models = (self.model.untrained(learner.but(option)) for option in options)
            self.model, epoch = tune(models, problem, epochs, self._judge(dev), tick)
            chosen = {name: getattr(self.model.learner, name) for name in options[0]}
            self._tuned = chosen | {"epochs": epoch}
        else:
            train(self.model, problem, epochs, tick)
        self._finish_fit(problem, dev)

    def _resume(self, examples: Sequence[Pair], dev: Sequence[Pair], tick: Tick) -> None:
        self._labels, self.model, self._ledger = deepcopy((self._labels, self.model, self._ledger))
        self.model.trainer.change_course()
        problem, epochs = self._next_problem(examples), self._settings.epochs
        if problem and dev:
            self.model, epoch = tune([self.model], problem, epochs, self._judge(dev), tick)
            self._tuned = self._tuned | {"epochs": epoch}
        elif problem:
            train(self.model, problem, epochs, tick)
        self._finish_fit(None, dev)

    def _to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "settings": self._settings.to_dict(),
            "labels": self._labels,
            "added_labels": self._added_labels,
            "tuned": self._tuned,
            "model": self.model.to_dict(),
            "counted": self._ledger.to_bytes(),
        }

    def _restore(self, content: dict[str, Any]) -> None:
        if content["kind"] != self.kind:
            raise ValueError(f"it holds a {content['kind']} model, not a {self.kind} model")
        self._settings = self._settings.as_saved(content["settings"])
        self._labels = []
        self._reset()
        self._include_labels(content["labels"])
        self._labels = list(dict.fromkeys(content["labels"]))
        self._added_labels = [label for label in self._labels if label in content["added_labels"]]
        self._tuned = dict(content["tuned"])
        for name, value in self._tuned.items():
            checked_number(name, value, low=0)
        self.model = self.model.untrained(self._settings.learner.but(self._tuned))
        self.model.restore(content["model"], self._n_outputs())
        self._ledger = Ledger(content["counted"])
