"""Applying a pipeline to a stream of Docs, and gathering what its components say."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_linclass.data.cells import cells_of, with_cells
from spacy_linclass.data.gold import spans_in
from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import Prediction, rounded_down
from spacy_linclass.data.untokenized import Untokenized
from spacy_linclass.pipeline.component import Component
from spacy_linclass.pipeline.components import CategorizerPipe, categorizers_of, our_taggers
from spacy_linclass.pipeline.confidence import confidence_of

T = TypeVar("T")

BATCH_SIZE = 128


def predictions(
    nlp: Language,
    docs: Iterable[tuple[Doc, T]],
    *,
    categorizers: Sequence[CategorizerPipe] | None = None,
    disable: Sequence[str] = (),
) -> Iterator[tuple[Prediction, T]]:
    """Each Doc comes with a context, which is handed back, as by `nlp.pipe(as_tuples=True)`."""
    asked = categorizers_of(nlp) if categorizers is None else categorizers
    keys = dict.fromkeys([None, *(tagger.spans_key for tagger in our_taggers(nlp).values())])
    taggers = [tagger for name, tagger in our_taggers(nlp).items() if name not in disable]
    stream = nlp.pipe(docs, as_tuples=True, disable=disable)
    for batch in minibatch(stream, BATCH_SIZE):  # type: ignore[no-untyped-call]
        done = [doc for doc, _ in batch]
        answers = {each.name: each.answers(done) for each in asked}
        chances = [tagger.confidence(done) for tagger in taggers]
        for row, (doc, context) in enumerate(batch):
            spans = [span for key in keys for span in spans_in(doc, key)]
            spans.sort(key=lambda span: (span.start, -span.end, span.label_))
            mentions = {Mention.of(span): confidence_of(span) for span in spans}
            own = {name: each[row] for name, each in answers.items()}
            confidence = rounded_down(prod(each[row] for each in chances)) if chances else None
            yield Prediction(doc, own, mentions, confidence), context


def without_gold(nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
    """A Doc to predict on for each gold Doc, with that as its context."""
    is_plain = all(isinstance(x, Component) and x.takes_untokenized() for _, x in nlp.pipeline)
    for doc in docs:
        is_cut = not (is_plain and isinstance(doc, Untokenized))
        bare = nlp.make_doc(doc.text) if is_cut else Untokenized(nlp, doc.text)
        yield with_cells(bare, cells_of(doc)), doc
