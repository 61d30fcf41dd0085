import random
import warnings

import pytest
import spacy
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from spacy_linclass import DEFAULT_TEMPLATES, TextTagger
from spacy_linclass.features.attributes.annotations import ANNOTATIONS
from spacy_linclass.features.attributes.catalog import COMPUTED
from spacy_linclass.features.tokens.tokens import TokenReader
from spacy_linclass.features.tokens.words import WORD_ATTRIBUTES
from tests.random_input import random_doc, random_text
from tests.toy import PROBE, PROBE_ENTITIES

SPACED = ["", " ", "  a", "a ", "a  ", "a  b", "a \n b", "a\n  b", "a\t \u0301b", "4\u00a0pm", "\n"]


def spans_of(doc):
    return [(x.start_char, x.end_char, x.label_) for x in doc.ents]


@pytest.fixture
def data_set(docs):
    return [doc.text for doc in docs], list(map(spans_of, docs))


def test_strings_have_the_tokens_of_their_docs(nlp):
    rng = random.Random(0)
    texts = [*SPACED, *(random_text(rng) for _ in range(500))]
    tokens, docs = TokenReader().of_texts(texts), list(map(nlp.make_doc, texts))
    columns = tokens.first_characters, tokens.end_characters, tokens.stored("SPACY")
    expected = [(x.idx, x.idx + len(x), bool(x.whitespace_)) for doc in docs for x in doc]
    assert list(zip(*columns, strict=True)) == expected
    assert tokens.starts.tolist() == TokenReader()(docs).starts.tolist()


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"decoder": "viterbi"},
        {"decoder": "boundary"},
        {"templates": [f"{x}[0]" for x in sorted({*COMPUTED, *WORD_ATTRIBUTES} - {*ANNOTATIONS})]},
        {"templates": [*DEFAULT_TEMPLATES, "norm[0]"]},
    ],
    ids=["greedy", "viterbi", "boundary", "every attribute", "by Docs"],
)
def test_any_text_gets_the_pipelines_answers(nlp, settings):
    rng = random.Random(0)
    docs = [random_doc(rng, nlp) for _ in range(40)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of random spans that are white space
        tagger = TextTagger(threshold=0, **settings)
        tagger.fit([doc.text for doc in docs], list(map(spans_of, docs)))
    texts = [*SPACED, *(doc.text for doc in docs), *(random_text(rng) for _ in range(200))]
    found = tagger.predict(texts)
    assert found == [
        [(x.start_char, x.end_char, x.label_, x._.confidence) for x in doc.ents]
        for doc in tagger.nlp_.pipe(texts)
    ]
    assert sum(map(len, found)) > 20


def test_it_makes_no_lexemes(data_set):
    tagger = TextTagger().fit(*data_set)
    [found] = tagger.predict([PROBE.replace("opera", "zymurgy")])
    assert [x.label for x in found] == ["time", "place"]
    assert "zymurgy" not in tagger.nlp_.vocab.strings


def test_it_saves_loads_scores_and_explains(data_set, tmp_path):
    texts, spans = data_set
    TextTagger(learner="logistic").fit(texts=texts, spans=spans).to_disk(tmp_path)
    loaded = TextTagger.from_disk(tmp_path)
    [found] = loaded.predict([PROBE])
    assert [(PROBE[x.start : x.end], x.label) for x in found] == PROBE_ENTITIES
    assert [x[:3] for x in found] == spans_of(spacy.load(tmp_path)(PROBE))
    assert loaded.score([PROBE], [found[:1]]) == pytest.approx(2 / 3)
    assert [why.span.text for why in loaded.explain(PROBE)] == ["4 pm", "Oak Hall"]
    assert clone(loaded).fit(texts, spans).predict([PROBE]) == [found]
    assert loaded.predict([]) == []


def test_nested_spans_with_a_key(data_set):
    nested = [
        [*own, (own[1][1] - 4, own[1][1], "kind")] * ("Hall" in x)
        for x, own in zip(*data_set, strict=True)
    ]
    pairs = [(text, own) for text, own in zip(data_set[0], nested, strict=True) if own]
    [found] = TextTagger(spans_key="sc").fit(*zip(*pairs, strict=True)).predict([PROBE])
    assert {PROBE[x.start : x.end] for x in found} == {"4 pm", "Oak Hall", "Hall"}


@pytest.mark.slow
def test_a_grid_search(data_set):
    search = GridSearchCV(TextTagger(), {"learner__l2": [1e-6, 1e-5]}, cv=2).fit(*data_set)
    assert search.best_score_ > 0.95


@pytest.mark.parametrize(
    ("texts", "spans", "cause"),
    [
        (["a b"], [[(0, 9, "x")]], "from 0 to its length, 3"),
        (["a b"], [["B-x", "O"]], "Give .start, end, label."),
        (["a b"], [(0, 1, "x")], "the span 0"),
        (["a b"], [None], "for its list of spans"),
        ([["a", "b"]], [[]], "no string"),
        (["a", "b"], [[]], "2 texts, but 1"),
    ],
)
def test_bad_input_is_named(texts, spans, cause):
    with pytest.raises(ValueError, match=cause):
        TextTagger().fit(texts, spans)
