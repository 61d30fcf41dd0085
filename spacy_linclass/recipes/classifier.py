"""`TextClassifier`: scikit-learn's estimator interface on a pipeline with one categorizer."""

from copy import deepcopy
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.keys import CLASSES, SAMPLE_WEIGHT
from spacy_linclass.evaluation.confidences import Cutoff, cutoff_for
from spacy_linclass.pipeline import factories  # noqa: F401 (registers them)
from spacy_linclass.pipeline.categorizer import CategorizerComponent, MultilabelComponent
from spacy_linclass.pipeline.components import components_of
from spacy_linclass.pipeline.fitting import CLASSIFIER_TUNING, tune_and_fit
from spacy_linclass.pipeline.host.config import decoded
from spacy_linclass.pipeline.setup import EXCLUSIVE, MULTILABEL, add_components, blank_pipeline
from spacy_linclass.recipes.reading import doc_from_row
from spacy_linclass.recipes.targets import LISTS, SINGLE, Targets, as_list, true_classes
from spacy_linclass.storage.pipelines import load_pipeline, save_pipeline

SCORES_AT_ONCE = 50_000
"""Texts times classes, in `predict`."""


def _defaults() -> dict[str, Any]:
    settings = {
        name: value
        for factory in (EXCLUSIVE, MULTILABEL)
        for name, value in (Language.get_factory_meta(factory).default_config or {}).items()
        if name != "scorer"
    }
    return {"lang": "en"} | deepcopy(settings)


class TextClassifier:
    """Labels plain strings. It takes the settings of `linclass_textcat`, and `lang`.

    `vectors` is the name or the folder of a pipeline that has some.
    """

    _estimator_type = "classifier"

    nlp_: Language

    def __init__(self, **settings: Any) -> None:
        vars(self).update(_defaults())
        self.set_params(**settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _defaults()}

    def set_params(self, **settings: Any) -> "TextClassifier":
        """`learner__l2` is a setting of the learner."""
        of_learner = {
            k.removeprefix("learner__"): settings.pop(k)
            for k in list(settings)
            if k.startswith("learner__")
        }
        if of_learner:
            learner = settings.get("learner", vars(self)["learner"])
            named = {"name": learner} if isinstance(learner, str) else learner
            settings["learner"] = named | of_learner
        if unknown := settings.keys() - _defaults().keys():
            raise ValueError(f"`{min(unknown)}` is no setting. Use: {', '.join(_defaults())}.")
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        defaults = _defaults()
        given = [f"{k}={v!r}" for k, v in self.get_params().items() if _plain(v) != defaults[k]]
        return f"TextClassifier({', '.join(given)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn import utils  # only scikit-learn calls this

        return utils.Tags(
            "classifier",
            utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(multi_label=True),
            input_tags=utils.InputTags(one_d_array=True, two_d_array=False, string=True),
        )

    # Training

    def fit(self, texts: Any, labels: Any, sample_weight: Any = None) -> "TextClassifier":
        """Train afresh. Give a label for each text or, for multi-label data, a list of labels."""
        settings, defaults = self.get_params(), _defaults()
        lang, vectors = settings.pop("lang"), settings.pop("vectors")
        config = {k: _plain(v) for k, v in settings.items() if _plain(v) != defaults[k]}
        if vectors is True:
            raise ValueError('Give `vectors` a pipeline that has some, such as "en_core_web_lg".')
        nlp, labels = blank_pipeline(lang, vectors=vectors or None), as_list(labels)
        targets = Targets.of(labels)
        is_single = targets.form == SINGLE
        add_components(nlp, [], factory=EXCLUSIVE if is_single else MULTILABEL, config=config)
        docs = _gold_docs(nlp, texts, targets.cats(labels), sample_weight)
        if not docs:
            raise ValueError("There are no texts to train on.")
        # A class whose texts all have the weight 0 still gets its column.
        docs[0].cats = dict.fromkeys(targets.names, 0.0) | docs[0].cats
        CLASSES.set(nlp, vars(targets))
        tune_and_fit(nlp, docs, CLASSIFIER_TUNING, seed=settings["seed"])
        [pipe] = components_of(nlp, CategorizerComponent).values()
        return self._take(nlp, pipe)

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

    # Prediction

    def predict(self, texts: Any) -> Any:
        """A label for each text; or several, in the form that the training labels had."""
        pipe, texts = self._fitted(), _as_texts(texts)
        step = 1 + SCORES_AT_ONCE // len(self.classes_)
        parts = (self._scores(texts[i : i + step]) for i in range(0, len(texts) or 1, step))
        if not isinstance(pipe, MultilabelComponent):
            return self.classes_[np.concatenate([scores.argmax(axis=1) for scores in parts])]
        is_true = [pipe.estimator.probabilities(scores) >= pipe.threshold for scores in parts]
        return self._targets.answers(np.concatenate(is_true))

    def predict_proba(self, texts: Any) -> NDArray[np.float64]:
        """Texts by `classes_`: the numbers of `doc.cats`."""
        scores = self._scores(texts)
        return np.asarray(self._component.estimator.probabilities(scores))

    def decision_function(self, texts: Any) -> NDArray[np.float64]:
        """Raw scores. For two exclusive classes, one number: the lead of the second."""
        scores = self._scores(texts)
        is_binary = self._targets.form == SINGLE and len(self.classes_) == 2
        return scores[:, 1] - scores[:, 0] if is_binary else scores

    def confidence(self, texts: Any) -> NDArray[np.float64]:
        """For each text a number from 0 to 1, which is low where no label fits."""
        docs = self._docs(texts)
        return np.array(self._component.confidence(docs), dtype=np.float64)

    def explain(self, text: Any, label: Any = None) -> Explanation:
        """Why one text got its label, or why it got or did not get this one."""
        [doc] = self._docs([text])
        name_of = dict(zip(self._targets.classes, self._targets.names, strict=True))
        return self._component.explain(doc, name_of.get(label, label))

    def score(self, texts: Any, labels: Any, sample_weight: Any = None) -> float:
        """The share of the texts whose labels are all right."""
        weights = None if sample_weight is None else as_list(sample_weight)
        return float(np.average(self._is_right(texts, labels), weights=weights))

    def cutoff_for(self, precision: float, texts: Any, labels: Any) -> Cutoff | None:
        """From held-out texts, the confidence under which to decline to reach this precision."""
        texts = _as_texts(texts)
        answers = zip(self.confidence(texts).tolist(), self._is_right(texts, labels), strict=True)
        return cutoff_for(precision, list(answers))

    def _is_right(self, texts: Any, labels: Any) -> list[bool]:
        found, gold = true_classes(self.predict(texts))[1], true_classes(labels)[1]
        _check_lengths(found, gold, "labels")
        return [set(ours) == set(true) for ours, true in zip(found, gold, strict=True)]

    def _scores(self, texts: Any) -> NDArray[np.float64]:
        pipe, texts = self._fitted(), _as_texts(texts)
        are_strings = all(issubclass(kind, str) for kind in set(map(type, texts)))
        # A text past `max_length` goes by way of Docs, so that spaCy refuses it as everywhere else.
        needs_no_docs = are_strings and max(map(len, texts), default=0) <= self.nlp_.max_length
        scores = pipe.scores_of_texts(texts) if needs_no_docs else None
        scores = pipe.scores_of(self._docs(texts)) if scores is None else scores
        return np.asarray(scores if self._columns is None else scores[:, self._columns])

    def _fitted(self) -> CategorizerComponent:
        if not hasattr(self, "nlp_"):
            raise ValueError("This TextClassifier is not fitted. Call fit(texts, labels) first.")
        return self._component

    def _docs(self, texts: Any) -> list[Doc]:
        needed, nlp = self._fitted().needs(), self.nlp_
        docs = _as_docs(nlp, texts)
        return list(nlp.pipe(docs, disable=set(nlp.pipe_names) - set(needed))) if needed else docs

    # Saving

    def to_disk(self, path: str | Path) -> None:
        """As a pipeline that `spacy.load` and the `linclass` command open too."""
        self._fitted()
        save_pipeline(self.nlp_, path)

    @classmethod
    def from_disk(cls, path: str | Path, name: str | None = None) -> "TextClassifier":
        """From any saved pipeline with one of our categorizers. Of several, `name` picks one."""
        nlp = load_pipeline(str(path))
        names = list(pipes := components_of(nlp, CategorizerComponent))
        if len(chosen := [each for each in names if name in (None, each)]) != 1:
            raise ValueError(f"The categorizers of {path} are {names}, and `name` must pick one.")
        block = nlp.get_pipe_config(chosen[0])
        settings = decoded({key: block[key] for key in _defaults() if key in block})
        settings |= {"lang": nlp.lang, "vectors": bool(block.get("vectors")) and str(path)}
        return cls(**settings)._take(nlp, pipes[chosen[0]])


def _as_docs(nlp: Language, texts: Any) -> list[Doc]:
    docs = []
    for number, text in enumerate(_as_texts(texts)):
        if not (isinstance(text, str) or hasattr(text, "keys")):
            raise ValueError(f"Text {number} is {text!r}, and neither a string nor a named row.")
        docs.append(nlp.make_doc(str(text)) if isinstance(text, str) else doc_from_row(nlp, text))
    return docs


def _as_texts(texts: Any) -> list[Any]:
    """Strings, or the rows of a table of several columns."""
    return texts.to_dict("records") if len(getattr(texts, "columns", ())) > 1 else as_list(texts)


def _gold_docs(nlp: Language, texts: Any, cats: list[dict[str, float]], weights: Any) -> list[Doc]:
    """Without those of weight 0."""
    docs = _as_docs(nlp, texts)
    weights = [1] * len(docs) if weights is None else as_list(weights)
    _check_lengths(docs, cats, "labels")
    _check_lengths(docs, weights, "sample weights")
    for doc, own, weight in zip(docs, cats, weights, strict=True):
        if not (isinstance(weight, Real) and 0 <= float(weight) < 1e30):
            raise ValueError(f"A sample weight must be a number from 0 up, not {weight!r}.")
        doc.cats = own
        SAMPLE_WEIGHT.set(doc, float(weight))
    return list(filter(SAMPLE_WEIGHT.get, docs))


def _check_lengths(texts: list[Any], others: list[Any], what: str) -> None:
    if len(texts) != len(others):
        raise ValueError(f"There are {len(texts):,} texts, but {len(others):,} {what}.")


def _plain(value: Any) -> Any:
    """spaCy's config takes neither tuples nor numpy's numbers, which grids of settings hold."""
    if isinstance(value, dict):
        return {str(_plain(key)): _plain(each) for key, each in value.items()}
    if isinstance(value, tuple | list | np.ndarray):
        return list(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value
