"""`TextTagger`: strings in and spans out, with scikit-learn's interface."""

from numbers import Integral
from typing import Any, ClassVar

from spacy.language import Language
from spacy.scorer import PRFScore

from spacy_linclass.data.explanation import Explanations
from spacy_linclass.data.gold import set_mentions
from spacy_linclass.data.mention import Entity, Mention, trimmed
from spacy_linclass.pipeline.defaults import default_settings, learner_defaults
from spacy_linclass.pipeline.fitting import fit_pipeline
from spacy_linclass.pipeline.setup import TAGGER, add_components
from spacy_linclass.pipeline.strings import entities_in
from spacy_linclass.pipeline.tagger import TaggerComponent
from spacy_linclass.recipes.scikit_learn import with_aliases
from spacy_linclass.recipes.targets import as_list
from spacy_linclass.recipes.text_estimator import TextEstimator, check_lengths


class TextTagger(TextEstimator):
    """Finds entities in plain strings. It takes the settings of `linclass_ner`, and `lang`.

    A span is `(start, end, label)`, in characters. `vectors` is the name or the folder of a
    pipeline that has some. `learner__l2` and the like reach the settings of the learner.
    The methods take `X` and `y` by the names `texts` and `spans` too.
    """

    _defaults: ClassVar = {"lang": "en"} | default_settings(TAGGER)
    _kind = "tagger", TaggerComponent
    _component: TaggerComponent

    def _learner_defaults(self, block: dict[str, Any]) -> dict[str, Any]:
        return learner_defaults(block, vars(self)["objective"])

    @with_aliases(texts="X", spans="y")
    def fit(self, X: Any, y: Any) -> "TextTagger":
        """Train afresh. Give each text the list of all its spans."""
        nlp, texts = self._blank(), _as_strings(X)
        [name] = add_components(nlp, [], factory=TAGGER, config=self._component_settings())
        pipe: Any = nlp.get_pipe(name)
        docs = [
            set_mentions(nlp.make_doc(text), mentions, f"Text {number}", spans_key=pipe.spans_key)
            for number, (text, mentions) in enumerate(zip(texts, _gold(texts, y), strict=True))
        ]
        fit_pipeline(nlp, docs)
        return self._take(nlp, pipe)

    def _take(self, nlp: Language, pipe: TaggerComponent) -> "TextTagger":
        self.nlp_, self._component, self.classes_ = nlp, pipe, list(pipe.labels)
        return self

    @with_aliases(texts="X")
    def predict(self, X: Any) -> list[list[Entity]]:
        """For each text, named tuples of `start`, `end`, `label` and `confidence`."""
        self._check_fitted()
        return entities_in(_as_strings(X), self.nlp_, self._component, self._threads)

    @with_aliases(texts="X", spans="y")
    def score(self, X: Any, y: Any) -> float:
        """The F1 of the spans. One is right if its edges and its label are."""
        texts, score = _as_strings(X), PRFScore()
        for found, gold in zip(self.predict(texts), _gold(texts, y), strict=True):
            score.score_set({x[:3] for x in found}, {(*x.edges, x.label) for x in gold})
        return score.fscore

    def explain(self, text: str) -> Explanations:
        """Why each of its entities was found."""
        self._check_fitted()
        others = set(self.nlp_.pipe_names) - set(self._component.needs())
        return self._component.explain(self.nlp_(*_as_strings([text]), disable=others))


def _as_strings(given: Any) -> list[str]:
    texts = as_list(given)
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(f"Text {number} is {text!r:.60}, and no string.")
    return list(map(str, texts))


def _gold(texts: list[str], given: Any) -> list[tuple[Mention, ...]]:
    check_lengths(texts, all_spans := list(given), "lists of spans")
    result = []
    for number, (text, spans) in enumerate(zip(texts, all_spans, strict=True)):
        if isinstance(spans, str) or not hasattr(spans, "__iter__"):
            raise ValueError(f"Text {number} has {spans!r:.60} for its list of spans.")
        mentions = [_as_mention(span, text, number) for span in spans]
        result.append(trimmed(mentions, text, f"Text {number}"))
    return result


def _as_mention(span: Any, text: str, number: int) -> Mention:
    match span:
        case (
            (Integral() as start, Integral() as end, str(label), *_)
            | {"start": Integral() as start, "end": Integral() as end, "label": str(label)}
            | Mention(start, end, label)
        ) if 0 <= int(start) < int(end) <= len(text) and label.strip():
            return Mention(int(start), int(end), label)
    raise ValueError(
        f"Text {number} has the span {span!r:.60}. Give (start, end, label), in characters from 0 "
        f"to its length, {len(text)}."
    )
