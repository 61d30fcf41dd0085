import random

import numpy as np
import pytest
from spacy.tokens import Doc, Token

from spacy_linclass import DEFAULT_TEMPLATES
from spacy_linclass.features.templates.compiled import CompiledTemplates
from spacy_linclass.features.templates.parsing import parse_templates
from spacy_linclass.features.templates.scores import TokenScores
from spacy_linclass.features.tokens import lexicon
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.linear.weights import Weights
from tests.random_input import LABELS, seeds
from tests.reference import dense
from tests.toy import PROBE, PROBE_ENTITIES, entities


def values(nlp, template, text):
    """The value that a template gives for each token, or "-"."""
    tagger = nlp.add_pipe("linclass_ner", config={"templates": [template]})
    doc = text if isinstance(text, Doc) else nlp.make_doc(text)
    return [
        ",".join(name.removeprefix(f"{template}=") for name in names) or "-"
        for names in tagger.features(doc)
    ]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("text[0]", "Seminar|at|4|PM"),
        ("lower[-1]", "<start>|seminar|at|4"),
        ("norm[2]", "4|pm|<end>|<end>"),
        ("shape[0]", "Xxxxx|xx|d|XX"),
        ("short_shape[0]", "Xx|x|d|X"),
        ("prefix5[0]", "semin|at|4|pm"),
        ("suffix1[0]", "r|t|4|m"),
        ("length[0]", "7|2|1|2"),
        ("is_digit[0]", "False|False|True|False"),
        ("is_title[0]", "True|False|False|False"),
        ("is_upper[0]", "False|False|False|True"),
        ("timeid[0]", "False|False|False|True"),
        ("trailing_space[0]", "True|True|True|False"),
        ("lower[-2:-1]", "-|seminar|seminar,at|at,4"),
        ("lower[1:2]+is_digit[0]", "at False,4 False|4 False,pm False|pm True|-"),
        (
            "lower[-1]+is_digit[0]+timeid[1]",
            "<start> False False|seminar False False|at True True|4 False <end>",
        ),
    ],
)
def test_word_attributes(nlp, template, expected):
    assert values(nlp, template, "Seminar at 4 PM") == expected.split("|")


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("lower", "who : ann <newline> ann , or <blank> or <emptyline> or"),
        ("line_head", "who who who who ann ann ann ann ann ann or"),
        ("previous_line_head", "<start> " * 4 + "who " * 6 + "ann"),
        ("next_line_head", "ann " * 4 + "or " * 6 + "<end>"),
        ("previous_word", "<start> who who ann ann ann ann or or or or"),
        ("next_word", "ann ann ann ann or or or or or or <end>"),
        ("first_previous_word", "- - - - who - - - - - ann"),
        ("first_next_word", "- - - - ann - - - - - or"),
        ("first_line_head", "- - - - who - - - - - ann"),
        ("mentions", "1 - 2 - 2 - - - - - 3"),
        ("seen_in_lower", "False - False - False - - - - - True"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_layout_and_context(nlp, attribute, expected, newline):
    text = "Who: Ann\n  ANN, or  or\n \nOr".replace("\n", newline)
    assert values(nlp, f"{attribute}[0]", text) == expected.split()


@pytest.mark.parametrize(
    ("name", "keyword"), [("lemma", "lemmas"), ("pos", "pos"), ("tag", "tags")]
)
def test_annotations(nlp, name, keyword):
    doc = Doc(nlp.vocab, words=["a", "b"], **{keyword: ["NOUN", "VERB"]})
    assert values(nlp, f"{name}[0]", doc) == ["NOUN", "VERB"]
    with pytest.raises(ValueError, match=f"read `{name}`.*Add a .* earlier in the pipeline"):
        nlp.get_pipe("linclass_ner").features(nlp.make_doc("a b"))


def test_a_custom_extension(nlp):
    with pytest.raises(ValueError, match=r'Token.set_extension\("odd"'):
        values(nlp, "_.odd[0]", "a b c")
    nlp.remove_pipe("linclass_ner")
    Token.set_extension("odd", getter=lambda token: token.i if token.i % 2 else None)
    try:
        assert values(nlp, "_.odd[0]", "a b c") == ["-", "1", "-"]
    finally:
        Token.remove_extension("odd")


@pytest.mark.parametrize(
    ("templates", "message"),
    [
        (["lowr[0]"], "Unknown attribute 'lowr'.*lower.*lemma.*line_head.*timeid"),
        (["suffix0[0]"], "Unknown attribute"),
        (["lower"], r"as in lower\[-1\]"),
        (["lower[0]+"], r"as in lower\[-1\]"),
        (["lower[0]shape[0]"], r"as in lower\[-1\]"),
        (["lower[2:-2]"], r"write \[-2:2\]"),
        (["lower[101]"], "between -100 and 100"),
        (["label[-2]"], r"label\[-1\], alone"),
        (["label[-1]+lower[0]"], r"label\[-1\], alone"),
        (["lower[-50:50]+shape[-50:50]"], "limit is 2000"),
        ([], "must be a list"),
    ],
)
def test_a_bad_template_is_refused_when_the_pipe_is_added(nlp, templates, message):
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe("linclass_ner", config={"templates": templates})


def test_spelling_and_repeats_do_not_matter():
    templates = parse_templates([" lower[+1] + shape[ 0 ]", "lower[1]+shape[0:0]"])
    assert list(map(str, templates)) == ["lower[1]+shape[0]"]


@pytest.fixture
def mixed_docs(nlp):
    texts = ["", "Ann, Bob\nand ann " * 40, "", "Bob", "\n\nAnn: 4 pm\n", " x", ""]
    return [nlp.make_doc(text) for text in texts]


def test_documents_in_one_batch_do_not_see_each_other(mixed_docs):
    features = CompiledTemplates(parse_templates(DEFAULT_TEMPLATES)).rows
    together = features(Tokens(mixed_docs, lexicon.Lexicon())).keys
    alone = [features(Tokens([doc], lexicon.Lexicon())).keys for doc in mixed_docs]
    np.testing.assert_array_equal(together, np.concatenate(alone))


def test_a_key_is_the_hash_of_its_name(mixed_docs):
    table = FeatureTable()
    table.add(
        CompiledTemplates(parse_templates(DEFAULT_TEMPLATES)).rows(
            Tokens(mixed_docs, lexicon.Lexicon())
        )
    )
    parts = [name.partition("=") for name in table.names]
    assert {"lower[0]=ann", "lower[-1]=<start>"} <= set(table.names)
    assert table.index.keys().tolist() == [feature_key(t, *rest.split()) for t, _, rest in parts]


@pytest.mark.parametrize(
    "texts",
    [DEFAULT_TEMPLATES[1:], ["lower[0]"], ["lower[-90]", "lower[3]"], ["lower[0:2]+shape[-1:1]"]],
)
@pytest.mark.parametrize("relative", [False, True])
def test_the_fast_scores_of_prediction_equal_those_of_the_rows(
    mixed_docs, docs, nlp, texts, relative
):
    templates, table, words = (
        CompiledTemplates(parse_templates(texts)),
        FeatureTable(),
        lexicon.Lexicon(),
    )
    slow = templates.rows
    table.add(slow(Tokens([*docs[:5], mixed_docs[4]], lexicon.Lexicon())))
    matrix = np.random.default_rng(0).integers(-99, 99, (len(table), 21)).astype(np.float32)
    fast = TokenScores(templates, Weights(table, matrix), relative=relative)
    for batch in (docs, mixed_docs, [nlp(" ".join(doc.text for doc in docs))]):
        tokens = Tokens(batch, words)
        expected = dense(table.find(slow(tokens)), len(table)) @ matrix
        np.testing.assert_array_equal(fast(tokens), expected - relative * expected[:, :1])


def test_a_bag_reads_nothing_past_the_end_of_a_text(nlp):
    tagger = nlp.add_pipe("linclass_ner", config={"templates": ["lower[1:6]"]})
    tagger.add_label("x")
    tagger.set_weight("bias", "O", 1)
    tagger.set_weight("lower[1:6]=<end>", "W-x", 5)
    doc = nlp("one two")
    assert [scores["W-x"] for scores in tagger.raw_scores(doc)] == [0, 0] and not doc.ents


def test_the_cache_of_words_is_bounded(nlp, docs, monkeypatch):
    monkeypatch.setattr(lexicon, "CAPACITY", 200)
    tagger = nlp.add_pipe("linclass_ner").fit(docs)
    for number in range(500):
        assert entities(nlp(f"{PROBE} {number}")) == PROBE_ENTITIES
    assert len(tagger.estimator.layers[0].reader.lexicon.values) < 300


def test_timeid_finds_a_time_word_that_the_tokenizer_cut(nlp):
    doc = nlp.make_doc("4 P.M. or 5 o'clock, a.b. clock a.m")
    flags = values(nlp, "timeid[0]", doc)
    assert [token.text for token in doc if flags[token.i] == "True"] == ["P", "o", "a"]


def random_template(rng):
    def term():
        first = rng.choice([-70, -6, -2, -1, 0, 0, 1, 3])
        attribute = rng.choice(["lower", "lower", "shape", "is_digit", "line_head", "mentions"])
        return f"{attribute}[{first}:{first + rng.choice([0, 0, 1, 5])}]"

    return "+".join(term() for _ in range(rng.choice([1, 1, 2, 3])))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@seeds
@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_the_scores_of_prediction_are_the_rows_times_the_weights(nlp, decoder, seed):
    rng = random.Random(seed)
    templates = [random_template(rng) for _ in range(6)]
    config = {"decoder": decoder, "templates": templates}
    tagger = nlp.add_pipe("linclass_ner", config=config).estimator.layers[0]
    tagger.add_labels(LABELS[: 1 + seed % 4])
    # The marks of the edges stand as words too, so that bags have weights for them.
    words = ["<start>", "<end>", "Ann", "at", "4", "\n"]
    lengths = [0, 1, 2, 300, *(rng.randrange(12) for _ in range(40))]
    docs = [Doc(nlp.vocab, rng.choices(words, k=n)) for n in lengths]
    table = FeatureTable()
    tagger.method.rows(tagger.tokens(docs[3:25]), table.add)
    matrix = np.random.default_rng(seed).integers(-99, 99, (len(table), len(tagger.outputs)))
    weights, tokens = Weights(table, matrix.astype(np.float32)), tagger.tokens(docs)

    expected = dense(tagger.method.rows(tokens, table.find), len(table)) @ matrix
    expected -= expected[:, :1] * (decoder != "boundary")  # only differences matter between tags
    np.testing.assert_array_equal(tagger.method.decoder(weights, 0).scores(tokens), expected)
