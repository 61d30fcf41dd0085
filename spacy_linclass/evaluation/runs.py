"""Running a pipeline on gold Docs, and scoring what it said."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.faults import OVERLAPPING
from spacy_linclass.data.gold import (
    gold_key,
    gold_mentions,
    is_annotated,
    labels_of,
    lost_mentions,
    spans_in,
    unknown_stretches,
)
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import Prediction
from spacy_linclass.evaluation.matching import SpanComparison
from spacy_linclass.evaluation.scores import Scores, category_scores, entity_scores
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import (
    Names,
    categorizers_of,
    components_of,
    fields_of,
    our_components,
    our_taggers,
)
from spacy_linclass.pipeline.predictions import predictions, without_gold

ENTITIES = "ents"
"""The name of the spans' scores, beside those of the categorizers."""


@dataclass(frozen=True)
class Run:
    """What one pipeline made of some gold Docs."""

    nlp: Language
    predictions: list[tuple[Prediction, Doc]]
    """Each with its gold Doc. Of the categorizers, only the decisions are kept."""
    spans: list[SpanComparison]
    """For the Docs whose spans are annotated."""
    fields: Sequence[str] | None
    """The labels of the spans that are scored. None if none are."""
    threshold: float
    """The highest of the taggers' layers."""

    def answered(self, name: str) -> list[tuple[Prediction, Doc]]:
        """Where this categorizer was asked, and there is gold for categories."""
        return [(x, gold) for x, gold in self.predictions if gold.cats and name in x.answers]


def evaluate(
    nlp: Language,
    docs: Sequence[Doc],
    *,
    fields: Sequence[str] | None = None,
    components: Names = None,
) -> dict[str, Scores]:
    """Predict from the texts of gold Docs. The keys are `ents`, and each categorizer's name.

    Predicted entities count if their label is among the `fields`, which by default are those of
    our taggers. Texts that the model was trained or tuned on are scored too, with a warning.
    With `components`, only those are scored.
    """
    names = None if components is None else list(our_components(nlp, components))
    result = scores_of(run_on(nlp, docs, fields=fields, names=names))
    for name, scores in result.items():
        if scores.leak:
            warnings.warn(f"{name}: {scores.leak}", stacklevel=2)
    return result


def run_on(
    nlp: Language,
    docs: Sequence[Doc],
    *,
    fields: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> Run:
    predicted = predictions_for(nlp, docs, names)
    return compared(nlp, predicted, docs, fields=fields, names=names)


def predictions_for(
    nlp: Language, docs: Sequence[Doc], names: Sequence[str] | None
) -> list[tuple[Prediction, Doc]]:
    """The categorizers that are asked are those that are named; else ours; else spaCy's."""
    every = categorizers_of(nlp)
    asked, unused = [each for each in every if each.ours] or every, []
    if names is not None:
        asked = [each for each in every if each.name in names]
        if len(asked) == len(names):
            needed = {*names, *(x for each in asked if each.ours for x in each.ours.needs())}
            unused = [name for name in nlp.pipe_names if name not in needed]
    found = predictions(nlp, without_gold(nlp, docs), categorizers=asked, disable=unused)
    return [(prediction.without_cats(), gold) for prediction, gold in found]


def compared(
    nlp: Language,
    predicted: list[tuple[Prediction, Doc]],
    corpus: Sequence[Doc],
    *,
    fields: Sequence[str] | None = None,
    names: Sequence[str] | None = None,
) -> Run:
    """Set the spans against the gold. The whole corpus tells under which key that stands.

    The labels that count are the `fields`; else those of our taggers; else those of any component.
    """
    taggers = [x for name, x in our_taggers(nlp).items() if names is None or name in names]
    if taggers[1:]:  # data that has neither a tagger's group nor its labels says nothing of them
        marked = labels_of(*corpus)
        known_of = (
            x
            for x in taggers
            if not x.spans_key
            or marked.intersection(x.labels)
            or any(x.spans_key in doc.spans for doc in corpus)
        )
        taggers = list(known_of) or taggers
    keys = {tagger.spans_key for tagger in taggers} or {None}
    gold_keys, known = {gold_key(corpus, key) for key in keys}, fields_of(nlp)
    ours = sorted({label for tagger in taggers for label in tagger.labels})
    # Gold that is another component's job is left out. A label that none knows is a miss.
    foreign = set(known).difference(ours or known) if fields is None else set()

    def found_in(prediction: Prediction) -> set[Mention]:
        if fields is not None or not taggers:
            return {x for x in prediction.mentions if fields is None or x.label in fields}
        spans = ((x, span) for x in taggers for span in spans_in(prediction.doc, x.spans_key))
        return {Mention.of(span) for tagger, span in spans if span.label_ in tagger.labels}

    spans = [
        SpanComparison(
            doc,
            prediction,
            {x for key in annotated for x in gold_mentions(doc, key) if x.label not in foreign},
            found_in(prediction),
            [stretch for key in annotated for stretch in unknown_stretches(doc, key)],
            set(lost_mentions(doc, OVERLAPPING) if keys == {None} else ()),
        )
        for prediction, doc in predicted
        if (annotated := [key for key in gold_keys if is_annotated(doc, key)])
    ]
    is_scored = taggers or (known and names is None)
    thresholds = (
        x.threshold(each.given_threshold) for each in taggers for x in each.estimator.layers
    )
    scored = (fields or ours or known) if is_scored else None
    return Run(nlp, predicted, spans, scored, max(thresholds, default=0.0))


def pooled_scores(runs: Sequence[Run], nlp: Language) -> dict[str, Scores]:
    """`nlp` tells which categorizers there are, and which labels are whose."""
    spans, result = [each for run in runs for each in run.spans], {}
    if spans and any(run.fields is not None for run in runs):
        fields = {x for run in runs for x in run.fields or ()}
        result[ENTITIES] = entity_scores(spans, fields, max(run.threshold for run in runs))
    categorizers = categorizers_of(nlp)
    for each in categorizers:
        answered = [(doc, x.answers[each.name]) for r in runs for x, doc in r.answered(each.name)]
        gold, known = {label for doc, _ in answered for label in doc.cats}, set(each.labels)
        others = [set(other.labels) for other in categorizers if other is not each]
        if answered and (gold <= known or not any(gold <= labels for labels in others)):
            # A label that no model has ever seen still counts against it.
            labels = known | gold.difference(*others)
            result[each.name] = category_scores(answered, labels, is_exclusive=each.is_exclusive)
    if not result:
        has, lacks = ("entities", "categories") if spans else ("categories", "entities")
        raise ValueError(f"The data has {has}, but the model predicts only {lacks}, if anything.")
    return result


def scores_of(run: Run) -> dict[str, Scores]:
    """With the counts of the texts that the components were trained or tuned on."""
    result, ours = pooled_scores([run], run.nlp), components_of(run.nlp, Component)
    for name, scores in result.items():
        if name == ENTITIES:
            pipes, docs = list(our_taggers(run.nlp)), [each.gold_doc for each in run.spans]
        else:
            pipes, docs = [name], [doc for _, doc in run.answered(name)]
        seen = [ours[x].seen for x in pipes if x in ours]
        result[name] = replace(
            scores,
            n_trained_on=sum(map(any, zip(*(x.training.holds(docs) for x in seen), strict=True))),
            n_tuned_on=sum(map(any, zip(*(x.tuning.holds(docs) for x in seen), strict=True))),
        )
    return result
