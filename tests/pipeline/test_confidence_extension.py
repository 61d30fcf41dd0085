"""`span._.confidence`, and the best answer by it."""

from spacy.tokens import Span
from spacy.tokens.underscore import Underscore

from spacy_linclass import best_answers
from tests.toy import PROBE, tagged

NAME = "linclass_ner"


def test_one_answer_for_each_field(nlp):
    doc = tagged(nlp, "<t>1</t> <t>2</t> <t>3</t> <p>a</p> <p>b</p>")
    best_answers(doc)
    for entity, value in zip(doc.ents, [0.5, 0.9, 0.9, 0.99, None], strict=True):
        entity._.confidence = value
    assert {field: span.text for field, span in best_answers(doc).items()} == {"t": "2", "p": "b"}


def test_an_existing_confidence_extension_is_left_alone(nlp, docs):
    Span.set_extension("confidence", default=-1, force=True)
    try:
        nlp.add_pipe(NAME).fit(docs)
        doc = nlp(PROBE)
        assert doc[:1]._.confidence == -1 and doc.ents[0]._.confidence > 0.5
    finally:
        Span.remove_extension("confidence")


def test_an_extension_with_a_setter_gets_the_confidences(nlp, docs, monkeypatch):
    tagger, seen = nlp.add_pipe("linclass_ner").fit(docs), {}
    expected = {entity.text: entity._.confidence for entity in nlp(PROBE).ents}
    assert list(expected) == ["4 pm", "Oak Hall"]
    extension = None, None, seen.get, lambda span, value: seen.update({span.text: value})
    monkeypatch.setitem(Underscore.span_extensions, "confidence", extension)
    assert not tagger(nlp.make_doc(PROBE)).user_data and seen == expected
