"""The pipelines that hold a component, and what they do to a Doc before it arrives there."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.pipeline.host.earlier import earlier_components, prepared
from spacy_linclass.pipeline.host.zones import share_memory_zones


class Hosts:
    """The pipeline that made a component, and those that have sourced it."""

    def __init__(self, nlp: Language, pipe: Pipe) -> None:
        self.main = nlp
        """The one that it trains in."""
        self.all = WeakSet([nlp])
        self._pipe = pipe
        share_memory_zones(nlp)

    def add(self, nlp: Language) -> None:
        self.all.add(nlp)
        share_memory_zones(nlp)
        if nlp.vocab is self.main.vocab:  # as when a config sources the component
            self.main = nlp

    def of(self, doc: Doc) -> Language:
        """The one that has made the Doc, as far as its vocab tells."""
        return next((nlp for nlp in (self.main, *self.all) if nlp.vocab is doc.vocab), self.main)

    def train_in(self, nlp: Language | None, examples: Sequence[Pair]) -> None:
        self.main = nlp or (self.of(examples[0].predicted) if examples else self.main)
        self.all.add(self.main)

    def retokenizing(self) -> Sequence[str]:
        """What has to run for the tokens to be final: `merge_entities` needs the entities first."""
        names = earlier_components(self.main, self._pipe)
        ends = [i for i, name in enumerate(names, 1) if self.main.get_pipe_meta(name).retokenizes]
        return names[: max(ends, default=0)]

    def earlier(self, doc: Doc) -> list[str]:
        """The components that the Doc passes first."""
        if not isinstance(doc, Doc):
            raise TypeError(f"Give a Doc, such as nlp(text), not a {type(doc).__name__}.")
        return earlier_components(self.of(doc), self._pipe)

    def as_they_arrive(self, docs: Sequence[Doc], spans_key: str | None) -> list[Doc]:
        """The Docs as their pipeline hands them to the component, whatever they hold by now."""
        names, pairs = self.earlier(docs[0]), [Pair(doc, doc) for doc in docs]
        return [x for x, _ in prepared(self.of(docs[0]), names, pairs, spans_key, hide_gold=True)]

    def as_it_arrives(self, doc: Doc, spans_key: str | None) -> Doc:
        """With the same tokens."""
        [copy] = self.as_they_arrive([doc], spans_key)
        if len(copy) != len(doc):
            raise ValueError("An earlier component changes the tokens. Give nlp(text) as the Doc.")
        return copy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"all": list(self.all)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, all=WeakSet(state["all"]))
