"""`linclass_ner`: the tagger as a spaCy component."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup, Token
from spacy.training import Example
from spacy.util import registry

from spacy_linclass.data.explanation import Explanation, Explanations
from spacy_linclass.data.gold import all_spans, gold_key, is_annotated, spans_in
from spacy_linclass.features.attributes.lists import TABLE_PREFIX, Resource, Resources
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.confidence import confidence_of, register_confidence
from spacy_linclass.pipeline.destination import Destination
from spacy_linclass.pipeline.entities import blocked_tokens, write_entities
from spacy_linclass.pipeline.examples import Pair, Scorer, as_pairs
from spacy_linclass.pipeline.gold_entities import tagged_spans
from spacy_linclass.pipeline.host.earlier import STOCK_TAGGERS, earlier_components
from spacy_linclass.pipeline.host.own_tokens import covering
from spacy_linclass.pipeline.resources import read_resource
from spacy_linclass.pipeline.spaces import gold_with_plain_spaces, with_plain_spaces
from spacy_linclass.tagger.descriptions import describe
from spacy_linclass.tagger.gold import TaggedDoc, without_overlaps
from spacy_linclass.tagger.layers import LayeredTagger
from spacy_linclass.tagger.search import search_templates
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.tagger.tagger import Tagger

Place = Span | Token | int


class TaggerComponent(Component):
    """Learns from `doc.ents` or from a group of `doc.spans`, and writes there."""

    kind = "linclass_ner"

    estimator: LayeredTagger

    def __init__(
        self,
        nlp: Language,
        name: str,
        settings: TaggerSettings,
        threshold: float | None,
        destination: Destination,
        scorer: Scorer | None,
    ) -> None:
        self._destination, self._has_predicted = destination, False
        tagger = Tagger(settings, Resources(self._read_resource))
        super().__init__(nlp, name, LayeredTagger([tagger]), scorer)
        self.set_threshold(threshold)
        register_confidence()

    @property
    def threshold(self) -> float:
        """The confidence under which an entity is dropped: the config's, else the fitted one."""
        return self.estimator.layers[0].threshold(self.given_threshold)

    @threshold.setter
    def threshold(self, value: float | None) -> None:
        self.set_threshold(value)

    @property
    def overwrite(self) -> bool:
        return self._destination.overwrite

    @overwrite.setter
    def overwrite(self, value: bool) -> None:
        self._redirect(replace(self._destination, overwrite=value))

    @property
    def spans_key(self) -> str | None:
        return self._destination.spans_key

    @spans_key.setter
    def spans_key(self, value: str | None) -> None:
        self._redirect(replace(self._destination, spans_key=value))

    def _redirect(self, destination: Destination) -> None:
        self._destination = destination
        for nlp in self._hosts.all:
            destination.declare(nlp, self)

    def _join(self, nlp: Language) -> None:
        super()._join(nlp)
        self._has_predicted = False
        if self._destination != Destination():
            self._destination.declare(nlp, self)

    @property
    def _may_overlap(self) -> bool:
        return bool(self.spans_key or self.estimator.layers[1:])

    @property
    def _attributes(self) -> Sequence[str]:
        return self.estimator.layers[0].attributes

    def _read_resource(self, attribute: str) -> Resource:
        return read_resource(attribute, self._hosts.main, self.estimator.settings.word_lists)

    # Training

    def gold(self, examples: Sequence[Pair]) -> list[TaggedDoc]:
        key = gold_key([gold for _, gold in examples], self.spans_key)
        docs = [tagged_spans(example, key, may_overlap=self._may_overlap) for example in examples]
        docs = list(map(gold_with_plain_spaces, docs))
        return docs if self._may_overlap else without_overlaps(docs)

    def can_learn(self, docs: Sequence[Doc]) -> bool:
        return any(map(all_spans, docs))

    def _annotated(self, examples: Sequence[Pair], *, is_corpus: bool = True) -> list[Pair]:
        # A batch without the group may have entities that are the host's, and are no gold of ours.
        docs = [gold for _, gold in examples]
        key = gold_key(docs, self.spans_key) if is_corpus else self.spans_key
        return [example for example in examples if is_annotated(example.reference, key)]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """A group is scored by spaCy's scorer of groups, unless the config names another."""
        if self.spans_key and self.scorer is registry.scorers.get("spacy.ner_scorer.v1")():
            make = registry.scorers.get("spacy.overlapping_labeled_spans_scorer.v1")
            return dict(make(self.spans_key)(examples, **kwargs))
        return super().score(examples, **kwargs)

    def search_templates(
        self, examples: Iterable[Example | Doc], *, seconds: float = 120
    ) -> list[str]:
        """Look for conjunctions that help on held-out parts of the examples.

        Print and return the templates with those added. The component itself does not change.
        """
        budget = checked_number("seconds", seconds, low=0)
        corpus = without_overlaps(self.gold(self._prepared(as_pairs(examples), "examples")))
        templates = search_templates(self.estimator.layers[0], corpus, budget)
        print(f"templates = {json.dumps(templates, ensure_ascii=False)}")
        return templates

    # Prediction

    def annotate(self, docs: Sequence[Doc]) -> None:
        if not self._has_predicted:
            self._has_predicted = True
            self._warn_if_blocked(self._hosts.of(docs[0]))
        own = self._on_own_tokens(docs)
        if own is docs and not (self.overwrite or self._may_overlap):
            self._annotate_at_once(docs)
        else:
            self._annotate_each(docs, own)

    def reads_strings(self, texts: Sequence[str]) -> bool:
        """Whether one model can tag them as `TextTokens`, which have no vocab and no annotation."""
        reads_vocab = self.estimator.settings.vectors or any(
            name == "norm" or name.startswith(TABLE_PREFIX) for name in self._attributes
        )
        needs_docs = self._may_overlap or self._reads_annotations() or reads_vocab
        return self._would_cut(texts) and not needs_docs

    def _annotate_each(self, docs: Sequence[Doc], own: Sequence[Doc]) -> None:
        own = list(map(with_plain_spaces, own))
        is_blocked = np.concatenate(list(map(self._destination.blocked, docs, own)))
        found = self.estimator.predict(own, is_blocked, self.given_threshold)
        for each in zip(docs, own, found, strict=True):
            self._destination.write(*each)

    def _annotate_at_once(self, docs: Sequence[Doc]) -> None:
        """The usual case, in which the whole batch is read and written as arrays."""
        [tagger] = self.estimator.layers
        tokens = tagger.tokens(docs)
        tokens.load("ORTH", "SPACY", "ENT_IOB")
        if numbers := tokens.oddly_spaced_docs():
            odd = [docs[number] for number in numbers]
            self._annotate_each(odd, odd)
            if others := [doc for i, doc in enumerate(docs) if i not in numbers]:
                self._annotate_at_once(others)
            return
        is_blocked = blocked_tokens(tokens)
        spans = tagger.predict(tokens, is_blocked, self.given_threshold)
        write_entities(tokens, is_blocked, spans, tagger.labels)

    def _confidences(self, docs: Sequence[Doc]) -> Doubles:
        """The entities that the Docs have by now, such as its own, must not block it."""
        is_alone = not (self._hosts.earlier(docs[0]) or self._reads_annotations())
        arrived = docs if is_alone else self._hosts.as_they_arrive(docs, self.spans_key)
        own = list(map(with_plain_spaces, self._on_own_tokens(arrived)))
        if is_alone:
            is_blocked = np.zeros(sum(map(len, own)), dtype=bool)
        else:
            is_blocked = np.concatenate(list(map(self._destination.blocked, arrived, own)))
        return self.estimator.document_confidences(own, is_blocked, self.given_threshold)

    def _as_read(self, doc: Doc) -> Doc:
        return with_plain_spaces(*self._on_own_tokens([doc]))

    def _warn_if_blocked(self, nlp: Language) -> None:
        """A ruler is meant to come first, but a general model claims most names and times."""
        earlier = earlier_components(nlp, self)
        models = [name for name in earlier if nlp.pipe_factories[name] in STOCK_TAGGERS]
        if models and self._destination == Destination():
            warnings.warn(
                f"The entities of {models[0]!r} block those of {self.name!r}. To replace them, set "
                f"nlp.get_pipe({self.name!r}).overwrite = True. To keep both, set its `spans_key`.",
                stacklevel=2,
            )

    # Reasons

    def features(self, doc: Doc) -> list[list[str]]:
        """The names of each own token's features, without the bias and the previous label."""
        return self.estimator.layers[0].features(self._as_read(doc))

    def raw_scores(self, doc: Doc) -> list[dict[str, float]]:
        """Each own token's score for each output, without the previous label's part."""
        self._require_training()
        scores, outputs = self.estimator.raw_scores(self._as_read(doc)), self.outputs
        return [dict(zip(outputs, row, strict=True)) for row in scores.tolist()]

    @overload
    def explain(self, doc: Doc) -> Explanations: ...

    @overload
    def explain(self, doc: Doc, at: Place) -> Explanation: ...  # type: ignore[overload-overlap]

    @overload
    def explain(self, doc: Doc, at: Iterable[Place]) -> Explanations: ...

    def explain(
        self, doc: Doc, at: Place | Iterable[Place] | None = None
    ) -> Explanation | Explanations:
        """Why a span or a token got its tags. Without `at`, why each entity was found.

        A span with a label that it did not get is compared with that label. For a list of spans,
        the Doc is read only once.
        """
        arrived = self._as_it_arrives(doc)
        is_several = isinstance(at, Iterable | SpanGroup) and not isinstance(at, Span | str)
        places: Any = at if is_several else [] if at is None else [at]
        spans = [_as_span(doc, place) for place in places]
        if not len(doc):
            return Explanations()
        own, threshold = self._as_read(arrived), self.given_threshold
        is_blocked, shown = self._destination.blocked(arrived, own), doc if own is arrived else own
        if at is None:
            return self.estimator.explain_entities(own, is_blocked, threshold, shown)
        asked = self._moved(spans, doc, own) if shown is own else ((x, x.label_) for x in spans)
        found = self.estimator.explain_spans(own, is_blocked, threshold, asked)
        return found if is_several else found[0]

    def _moved(self, spans: Sequence[Span], doc: Doc, own: Doc) -> Iterator[tuple[Span, str]]:
        """Each of the Doc's spans on the component's own tokens, and its label."""
        starts, ends = covering(own, [x.start_char for x in spans], [x.end_char for x in spans])
        entities = set(spans_in(doc, self.spans_key))
        for span, start, end in zip(spans, starts.tolist(), ends.tolist(), strict=True):
            first = min(start, end - 1)  # a no-break space goes with the token before it
            # An entity that was widened to the Doc's tokens is no miss, though its edges differ.
            is_found = span in entities and confidence_of(span) is not None
            yield Span(own, first, end, 0 if is_found else span.label), span.label_

    def describe(self, feature: str) -> str:
        return describe(feature)[0]


def _as_span(doc: Doc, at: Place) -> Span:
    if not isinstance(at, Span | Token | int | np.integer):
        raise TypeError(f"Give a Span, a Token or a token's index to explain, not {at!r}.")
    place = at if isinstance(at, Span | Token) else doc[at]
    if place.doc is not doc:
        raise ValueError(f"{place.text!r} belongs to another Doc.")
    if isinstance(place, Token):
        return doc[place.i : place.i + 1]
    if not len(place):
        raise ValueError("The span to explain is empty.")
    return place
