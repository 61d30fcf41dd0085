"""`TextClassifier`: scikit-learn's estimator interface on a pipeline with one categorizer."""

from collections.abc import Callable, Iterable
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.keys import CLASSES, SAMPLE_WEIGHT
from spacy_linclass.data.untokenized import Untokenized
from spacy_linclass.evaluation.confidences import Cutoff, cutoff_for
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.messages import warn_ignored
from spacy_linclass.pipeline.categorizer import (
    CategorizerComponent,
    MultilabelComponent,
    largest_batch,
)
from spacy_linclass.pipeline.components import components_of
from spacy_linclass.pipeline.defaults import default_settings, learner_defaults
from spacy_linclass.pipeline.fitting import CLASSIFIER_TUNING, tune_and_fit
from spacy_linclass.pipeline.setup import EXCLUSIVE, MULTILABEL, add_components
from spacy_linclass.recipes.reading import doc_from_row
from spacy_linclass.recipes.scikit_learn import WeightRouting, plain, with_aliases
from spacy_linclass.recipes.start import Start
from spacy_linclass.recipes.targets import LISTS, SINGLE, Targets, as_list
from spacy_linclass.recipes.teach import teach
from spacy_linclass.recipes.text_estimator import TextEstimator, check_lengths
from spacy_linclass.teaching.catalog import get_teacher
from spacy_linclass.teaching.categories import read_categories


class TextClassifier(WeightRouting, TextEstimator):
    """Labels plain strings. It takes the settings of `linclass_textcat`, and `lang`.

    `vectors` is the name or the folder of a pipeline that has some. A `teacher` labels the texts
    whose label is None, with the categories in `labels`. A default of None is chosen in training,
    or means none. `learner__l2` and the like reach the settings of the learner.
    The methods take `X` and `y` by the names `texts` and `labels` too.
    """

    _defaults: ClassVar = {"lang": "en", "teacher": None, "labels": None} | default_settings(
        EXCLUSIVE, MULTILABEL
    )
    _estimator_type = "classifier"
    _kind = "categorizer", CategorizerComponent
    _component: CategorizerComponent

    def _learner_defaults(self, block: dict[str, Any]) -> dict[str, Any]:
        return learner_defaults(block)

    # Training

    @with_aliases(texts="X", labels="y")
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> "TextClassifier":
        """Train afresh. Give a label for each text or, for multi-label data, a list of labels."""
        settings = self.get_params(deep=False)
        nlp = self._blank()
        listed, texts = read_categories(settings["labels"]), _as_texts(X)
        if settings["teacher"] is not None:
            targets, all_cats = Targets.read_partly([None] * len(texts) if y is None else y, listed)
        else:
            if listed:
                warn_ignored("`labels`", "it tells a `teacher` the categories")
            targets, true_classes = Targets.read(y)
            all_cats = targets.cats(true_classes)
        factory = EXCLUSIVE if targets.form == SINGLE else MULTILABEL
        add_components(nlp, [], factory=factory, config=self._config(targets))
        docs = _as_docs(nlp, texts, needs_tokens=settings["teacher"] is not None)
        docs = _with_gold(docs, all_cats, sample_weight)
        if not docs:
            raise ValueError("There are no texts to train on, or all have the weight zero.")
        CLASSES.set(nlp, vars(targets))
        if settings["teacher"] is None:
            # A class whose texts all have the weight 0 still gets its column.
            docs[0].cats = dict.fromkeys(targets.names, 0.0) | docs[0].cats
            tune_and_fit(nlp, docs, CLASSIFIER_TUNING, seed=settings["seed"])
        else:
            described = {str(x): listed.get(x, listed.get(str(x), "")) for x in targets.classes}
            teacher = get_teacher(settings["teacher"], progress=True)
            teach(Start(nlp, docs, [factory]), teacher, described, seed=settings["seed"])
        [pipe] = components_of(nlp, CategorizerComponent).values()
        return self._take(nlp, pipe)

    def _config(self, targets: Targets) -> dict[str, Any]:
        """The component's part of the settings, which calls the classes by their names."""
        config = self._component_settings()
        if isinstance(weights := self.get_params(deep=False)["class_weights"], dict):
            config["class_weights"] = plain({targets.name_of(k): x for k, x in weights.items()})
        return config

    def _take(self, nlp: Language, pipe: CategorizerComponent) -> "TextClassifier":
        """Another categorizer's labels are strings, and so are any that were added since."""
        targets = Targets(**CLASSES.get(nlp) or {"classes": [], "form": SINGLE})
        if set(targets.names) != set(pipe.labels):
            targets = Targets(sorted(pipe.labels), SINGLE if pipe.kind == EXCLUSIVE else LISTS)
        column_of = {label: column for column, label in enumerate(pipe.labels)}
        self.nlp_, self._component, self._targets = nlp, pipe, targets
        is_in_order = targets.names == list(pipe.labels)
        self._columns = None if is_in_order else [column_of[name] for name in targets.names]
        self.classes_: NDArray[Any] = np.array(targets.classes)
        return self

    def _outputs(self) -> Iterable[tuple[Any, str]]:
        return zip(self._targets.classes, self._targets.names, strict=True)

    # Prediction

    @with_aliases(texts="X")
    def predict(self, X: Any) -> Any:
        """A label for each text; or several, in the form that the training labels had."""
        pipe = self._fitted()
        if not isinstance(pipe, MultilabelComponent):
            return self.classes_[self._of_scores(X, lambda scores: scores.argmax(axis=1))]
        is_true = self._of_scores(X, lambda x: pipe.estimator.probabilities(x) >= pipe.threshold)
        return self._targets.answers(is_true)

    @with_aliases(texts="X")
    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Texts by `classes_`: the numbers of `doc.cats`."""
        return self._of_scores(X, self._fitted().estimator.probabilities)

    @with_aliases(texts="X")
    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Raw scores. For two exclusive classes, one number: the lead of the second."""
        scores = self._of_scores(X, np.asarray)
        is_binary = self._targets.form == SINGLE and len(self.classes_) == 2
        return scores[:, 1] - scores[:, 0] if is_binary else scores

    @with_aliases(texts="X")
    def confidence(self, X: Any) -> NDArray[np.float64]:
        """For each text a number from 0 to 1, which is low where no label fits."""
        pipe, texts = self._fitted(), _as_texts(X)
        if texts and (parts := pipe.map_words(pipe.estimator.confidence, texts, self._threads)):
            return np.concatenate(parts)
        return np.array(pipe.confidence(self._docs(texts)), dtype=np.float64)

    @with_aliases(X="text", y="label")
    def explain(self, text: Any, label: Any = None) -> Explanation:
        """Why one text got its label, or why it got or did not get this one."""
        [doc] = self._docs([text])
        return self._component.explain(doc, None if label is None else self._targets.name_of(label))

    @with_aliases(texts="X", labels="y")
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the texts whose labels are all right."""
        weights = None if sample_weight is None else as_list(sample_weight)
        return float(np.average(self._is_right(X, y), weights=weights))

    @with_aliases(texts="X", labels="y")
    def cutoff_for(self, precision: float, X: Any, y: Any) -> Cutoff | None:
        """From held-out texts, the confidence under which to decline to reach this precision."""
        texts = _as_texts(X)
        answers = zip(self.confidence(texts).tolist(), self._is_right(texts, y), strict=True)
        return cutoff_for(precision, list(answers))

    def _is_right(self, texts: Any, labels: Any) -> list[bool]:
        answers = self.predict(texts)
        found, gold = self._targets.class_sets(answers), self._targets.class_sets(labels)
        check_lengths(found, gold, "labels")
        return [ours == true for ours, true in zip(found, gold, strict=True)]

    def _of_scores(self, texts: Any, function: Callable[[Doubles], NDArray[Any]]) -> NDArray[Any]:
        """A function of the raw scores, a batch at a time."""
        pipe, texts = self._fitted(), _as_texts(texts)

        def applied(scores: Doubles) -> NDArray[Any]:
            return function(scores if self._columns is None else scores[:, self._columns])

        parts = pipe.map_words(
            lambda x: applied(pipe.estimator.raw_scores(x)), texts, self._threads
        )
        if parts is None:
            step = largest_batch(pipe.labels)
            all_docs = (self._docs(texts[i : i + step]) for i in range(0, len(texts) or 1, step))
            parts = [applied(pipe.scores_of(docs)) for docs in all_docs]
        return np.concatenate(parts)

    def _fitted(self) -> CategorizerComponent:
        self._check_fitted()
        return self._component

    def _docs(self, texts: Any) -> list[Doc]:
        needed, nlp = self._fitted().needs(), self.nlp_
        docs = _as_docs(nlp, texts)
        return list(nlp.pipe(docs, disable=set(nlp.pipe_names) - set(needed))) if needed else docs


def _as_docs(nlp: Language, texts: Any, needs_tokens: bool = True) -> list[Doc]:
    make = nlp.make_doc if needs_tokens else partial(Untokenized, nlp)
    docs = []
    for number, text in enumerate(_as_texts(texts)):
        if not (isinstance(text, str) or hasattr(text, "keys")):
            raise ValueError(f"Text {number} is {text!r}, and neither a string nor a named row.")
        docs.append(make(str(text)) if isinstance(text, str) else doc_from_row(nlp, text))
    return docs


def _as_texts(texts: Any) -> list[Any]:
    """Strings, or the rows of a table of several columns."""
    return texts.to_dict("records") if len(getattr(texts, "columns", ())) > 1 else as_list(texts)


def _with_gold(docs: list[Doc], cats: list[dict[str, float]], weights: Any) -> list[Doc]:
    """Without those of weight 0."""
    weights = [1] * len(docs) if weights is None else as_list(weights)
    check_lengths(docs, cats, "labels")
    check_lengths(docs, weights, "sample weights")
    for doc, own, weight in zip(docs, cats, weights, strict=True):
        if not (isinstance(weight, Real) and 0 <= float(weight) < 1e30):
            raise ValueError(f"A sample weight must be a number from 0 up, not {weight!r}.")
        doc.cats = own
        SAMPLE_WEIGHT.set(doc, float(weight))
    return list(filter(SAMPLE_WEIGHT.get, docs))
