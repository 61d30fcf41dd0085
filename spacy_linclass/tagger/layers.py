"""Spans that nest and overlap.

The labels are parted into layers, so that no two spans of a layer overlap in the training data.
Each layer has a tagger of its own. Data without overlaps needs one layer.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple, cast

import numpy as np
from spacy.tokens import Doc, Span

from spacy_linclass.data.explanation import Explanations
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.tagger.checks import warn_of_unread_lists
from spacy_linclass.tagger.gold import TaggedDoc, labels_in, without_overlaps
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.tagger.tagger import Tagger
from spacy_linclass.training.estimator import Estimator
from spacy_linclass.training.model import Model
from spacy_linclass.training.tuning import Callback, no_callback


class Found(NamedTuple):
    """A predicted span of one Doc's tokens."""

    start: int
    end: int
    label: str
    confidence: float


def parted(layers: Sequence[Sequence[str]], corpus: Sequence[TaggedDoc]) -> list[list[str]]:
    """The layers with the new labels of the corpus, by greedy graph colouring: each label, the
    most frequent first, joins the first layer in which it overlaps nothing."""
    overlapping = defaultdict(set)
    for each in corpus:
        unfinished: list[tuple[int, str]] = []
        for start, end, label in sorted(each.entities):
            unfinished = [(stop, other) for stop, other in unfinished if stop > start]
            for _, other in unfinished:
                overlapping[label].add(other)
                overlapping[other].add(label)
            unfinished.append((end, label))
    sizes = Counter(label for each in corpus for _, _, label in each.entities)
    result = [list(layer) for layer in layers]
    for label in sorted(labels_in(corpus).difference(*layers), key=lambda x: (-sizes[x], x)):
        if not any(map(overlapping[label].isdisjoint, result)):
            result.append([])
        next(filter(overlapping[label].isdisjoint, result)).append(label)
    return result


class LayeredTagger(Estimator[TaggerSettings, TaggedDoc]):
    """The taggers of all layers as one."""

    def __init__(self, layers: Sequence[Tagger]) -> None:
        self.layers = list(layers)
        self.settings = layers[0].settings

    def untrained(self, settings: TaggerSettings | None = None) -> "LayeredTagger":
        return LayeredTagger([self.layers[0].untrained(settings)])

    @property
    def model(self) -> Model:  # type: ignore[override]
        """The first layer's, which is trained if any is."""
        return self.layers[0].model

    @property
    def labels(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(label for layer in self.layers for label in layer.labels)

    @property
    def runs_user_code(self) -> bool:
        return self.layers[0].runs_user_code

    def add_labels(self, labels: Iterable[str]) -> None:
        self.layers[0].add_labels(set(labels).difference(self.labels))

    # Training

    def fit(
        self,
        corpus: Sequence[TaggedDoc],
        dev: Sequence[TaggedDoc] = (),
        callback: Callback = no_callback,
    ) -> None:
        warn_of_unread_lists(self.settings)
        self._add_layers_for(corpus)
        for layer in self.layers:
            layer.fit(self._part_for(layer, corpus), self._part_for(layer, dev), callback)

    def calibrate_on(self, trials: Sequence[tuple["LayeredTagger", Sequence[TaggedDoc]]]) -> None:
        for number, layer in enumerate(self.layers):
            alike = ((x, own, docs) for x, docs in trials for own in x.layers[number : number + 1])
            layer.calibrate_on([(own, x._part_for(own, docs)) for x, own, docs in alike])

    def initialize(self, corpus: Sequence[TaggedDoc]) -> None:
        warn_of_unread_lists(self.settings)
        self._add_layers_for(corpus)
        for layer in self.layers:
            layer.initialize(self._part_for(layer, corpus))

    def partial_fit(self, batch: Sequence[TaggedDoc]) -> float:
        self._add_layers_for(batch)
        return sum(layer.partial_fit(self._part_for(layer, batch)) for layer in self.layers)

    def resumed(self) -> "LayeredTagger":
        return LayeredTagger([layer.resumed() for layer in self.layers])

    def refitted(self, corpus: Sequence[TaggedDoc], callback: Callback) -> "LayeredTagger":
        twin = LayeredTagger(list(map(copy, self.layers)))
        twin.add_labels(labels_in(corpus))
        return LayeredTagger([x.refitted(self._part_for(x, corpus), callback) for x in twin.layers])

    def _add_layers_for(self, corpus: Sequence[TaggedDoc]) -> None:
        first = self.layers[0]
        if len(self.layers) == 1 and not first.model.is_trained and len(parted([], corpus)) > 1:
            # Labels that were named before any data was seen are still free to move.
            self.layers = [first.untrained()]
            self.add_labels(set(first.labels) - labels_in(corpus))
        for number, labels in enumerate(parted([x.labels for x in self.layers], corpus)):
            if number == len(self.layers):
                self.layers.append(first.untrained())
            self.layers[number].add_labels(labels)

    def _part_for(self, layer: Tagger, docs: Sequence[TaggedDoc]) -> list[TaggedDoc]:
        own = [each.with_only(layer.labels) for each in docs] if self.layers[1:] else docs
        return without_overlaps(own)

    # Prediction. A threshold of None stands for each layer's own.

    def predict(
        self, docs: Sequence[Doc], is_blocked: Flags, threshold: float | None
    ) -> list[list[Found]]:
        """Each Doc's spans, layer by layer."""
        found: list[list[Found]] = [[] for _ in docs]
        for layer in self.layers:
            tokens = layer.tokens(docs)
            spans = layer.predict(tokens, is_blocked, threshold)
            owners = np.searchsorted(tokens.starts, spans.starts, side="right") - 1
            starts, ends = spans.starts - tokens.starts[owners], spans.ends - tokens.starts[owners]
            labels = (layer.labels[each] for each in spans.types.tolist())
            each_span = map(
                Found, starts.tolist(), ends.tolist(), labels, spans.confidences.tolist()
            )
            for owner, span in zip(owners.tolist(), each_span, strict=True):
                found[owner].append(span)
        return found

    def document_confidences(
        self, docs: Sequence[Doc], is_blocked: Flags, threshold: float | None
    ) -> Doubles:
        """For each Doc, the chance that all layers are right about it."""
        chances = [
            x.predict_with_confidence(x.tokens(docs), is_blocked, threshold)[1] for x in self.layers
        ]
        return np.asarray(np.prod(chances, axis=0))

    def raw_scores(self, doc: Doc) -> Doubles:
        return np.hstack([layer.raw_scores(doc) for layer in self.layers])

    def explain_entities(
        self, doc: Doc, is_blocked: Flags, threshold: float | None, shown: Doc
    ) -> Explanations:
        """Features are read from `doc`. The explanations point to `shown`, of the same tokens."""
        explainers = (layer.explainer(doc, is_blocked, threshold) for layer in self.layers)
        found = (each for explainer in explainers for each in explainer.explain_entities(shown))
        return Explanations(sorted(found, key=lambda each: cast(Span, each.span).start))

    def explain_spans(
        self,
        doc: Doc,
        is_blocked: Flags,
        threshold: float | None,
        spans: Iterable[tuple[Span, str]],
    ) -> Explanations:
        """Each span comes with the label that picks its layer. Without one it goes to the first
        layer that finds something there, else to the first."""
        explainers = [layer.explainer(doc, is_blocked, threshold) for layer in self.layers]
        found = Explanations()
        for span, label in spans:
            suits = [(label in x.labels, len(x.found_at(span)) > 0) for x in explainers]
            found.append(explainers[suits.index(max(suits))].explain(span))
        return found

    # Weights by name

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(self._owners())

    def get_weight(self, feature: str, output: str) -> float:
        layer, own_name = self._owner_of(output)
        return layer.get_weight(feature, own_name)

    def set_weight(self, feature: str, output: str, weight: float) -> None:
        layer, own_name = self._owner_of(output)
        layer.set_weight(feature, own_name, weight)

    def top_features(self, n: int) -> dict[str, list[tuple[str, float]]]:
        strongest = [each for layer in self.layers for each in layer.top_features(n).values()]
        return dict(zip(self.outputs, strongest, strict=True))

    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        return self.layers[0].parse_feature(template, values)

    def _owners(self) -> dict[str, tuple[Tagger, str]]:
        """An output that all layers have, such as O, is O/2 in the second."""
        owners: dict[str, tuple[Tagger, str]] = {}
        for number, layer in enumerate(self.layers, start=1):
            for output in layer.outputs:
                owners[f"{output}/{number}" if output in owners else output] = layer, output
        return owners

    def _owner_of(self, output: str) -> tuple[Tagger, str]:
        return list(self._owners().values())[self.column_of(output)]

    # Saving

    def compact(self, share: float) -> None:
        for layer in self.layers:
            layer.compact(share)

    def to_dict(self) -> dict[str, Any]:
        first, *further = (layer.to_dict() for layer in self.layers)
        return first | {"further_layers": further}

    def restored(self, content: dict[str, Any]) -> "LayeredTagger":
        parts = (content, *content.get("further_layers", ()))
        return LayeredTagger(list(map(self.layers[0].restored, parts)))
