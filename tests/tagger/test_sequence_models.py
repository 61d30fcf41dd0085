"""One contract for every decoder, objective and learner of the tagger."""

import pickle

import pytest
from spacy.tokens import Span
from spacy.training import Example

from tests.toy import (
    PROBE,
    PROBE_ENTITIES,
    TAGGERS,
    blank,
    entities,
    examples_of,
    spacy_train,
    tagged,
)

NAME = "linclass_ner"
CRF = {"learner": "logistic", "decoder": "viterbi", "objective": "sequence"}


@pytest.fixture(params=TAGGERS, ids=lambda config: "-".join(map(str, config.values())))
def tagger(request, nlp):
    return nlp.add_pipe(NAME, config=request.param)


def confidences(doc):
    return [(entity.text, entity._.confidence) for entity in doc.ents]


@pytest.mark.slow
def test_it_learns_and_is_the_same_in_a_batch_and_after_saving(nlp, tagger, docs):
    tagger.fit([nlp.make_doc(""), *docs], dev=docs[:9])
    doc = nlp(PROBE)
    assert entities(doc) == PROBE_ENTITIES
    assert all(type(value) is float and 0 < value <= 1 for _, value in confidences(doc))
    loaded = blank()
    loaded.add_pipe(NAME).from_bytes(tagger.to_bytes())
    texts = ["", "at 4 pm", "", PROBE, " ", "in Oak"]
    expected = [confidences(nlp(text)) for text in texts]
    for twin in (loaded, pickle.loads(pickle.dumps(nlp))):
        assert [confidences(each) for each in twin.pipe(texts)] == expected


@pytest.mark.slow
def test_spacy_train(nlp, tagger, docs, tmp_path):
    trained = spacy_train(tmp_path, nlp.config, docs, epochs=15)
    assert trained.evaluate(examples_of(trained, docs))["ents_f"] > 0.9


def test_presets_are_kept(nlp, tagger, docs):
    doc = nlp.make_doc(PROBE)
    doc.ents = [Span(doc, 10, 11, "ROOM")]
    tagger.fit(docs)(doc)
    assert entities(doc)[0] == ("4 pm", "time") and confidences(doc)[-1] == ("Hall", None)


def test_adjacent_entities_stay_apart(nlp, tagger):
    doc = tagged(nlp, "with <p>Ann Lee</p> <p>Bob Ray</p> <q>Cy</q>")
    assert entities(tagger.fit([doc] * 10)(nlp.make_doc(doc.text))) == entities(doc)


def test_partly_annotated_documents(nlp, tagger):
    def example(*tags):
        return Example.from_dict(nlp.make_doc("see Ann at noon now"), {"entities": list(tags)})

    tagger.fit([example("O", "U-p", "O", None, "O"), example("O", None, "O", "U-t", "O")] * 10)
    assert entities(nlp("see Ann at noon now")) == [("Ann", "p"), ("noon", "t")]


@pytest.mark.slow
def test_continued_training_with_a_new_label(nlp, tagger, docs):
    tagger.fit(docs)
    later = [tagged(nlp, f"Soup by <cook>Ann Lee</cook> {n}") for n in range(20)]
    tagger.from_bytes(tagger.to_bytes()).fit(later + docs[:10], resume=True)
    assert entities(nlp("Soup by Ann Lee 3")) == [("Ann Lee", "cook")]
    assert entities(nlp(PROBE)) == PROBE_ENTITIES


def test_a_hand_worked_hmm(nlp):
    config = {
        "learner": {"@misc": "spacy_linclass.NaiveBayes.v1", "alpha": 1},
        "decoder": "viterbi",
        "scheme": "bio",
        "templates": ["lower[0]", "label[-1]"],
    }
    texts = ["a <x>b</x>", "a <x>b</x> a", "<x>b c</x>"]
    nlp.add_pipe(NAME, config=config).fit([tagged(nlp, text) for text in texts])
    # Tags O, B, I. P(word | tag): O saw a a a, B saw b b b, I saw c.
    b, c = {"O": 1 / 6, "B": 4 / 6}, {"O": 1 / 6, "B": 1 / 6, "I": 2 / 4}
    # P(tag | previous): the start saw O O B; O saw B B; B saw O I. The move from O to I is illegal.
    start = {"O": 3 / 6, "B": 2 / 6}
    after = {"O": {"O": 1 / 5, "B": 3 / 5}, "B": {"O": 2 / 5, "B": 1 / 5, "I": 2 / 5}}
    joint = {(s, t): start[s] * b[s] * after[s][t] * c[t] for s in start for t in after[s]}
    assert max(joint, key=joint.get) == ("B", "I")
    assert confidences(nlp("b c")) == [
        ("b c", pytest.approx(joint["B", "I"] / sum(joint.values())))
    ]


def test_only_viterbi_lets_a_later_word_decide(nlp):
    docs = [tagged(nlp, "<a>x y</a>"), tagged(nlp, "<b>x z</b>")] * 10
    n_right = []
    for number, config in enumerate([{}, CRF]):
        config = config | {"templates": ["lower[0]", "label[-1]"]}
        tagger = nlp.add_pipe(NAME, f"n{number}", config=config).fit(docs)
        n_right.append(sum(entities(tagger(nlp.make_doc(d.text))) == entities(d) for d in docs[:2]))
    assert n_right[0] < n_right[1] == 2


def test_the_boundary_decoder_has_a_row_for_each_gap(nlp):
    config = {"decoder": "boundary", "templates": ["lower[-1]+lower[0]"]}
    features = nlp.add_pipe(NAME, config=config).features(nlp.make_doc("at 4"))
    assert [row[0].split("=")[1] for row in features] == ["<start> at", "at 4", "4 <end>"]


@pytest.mark.parametrize(
    "config",
    [
        {"objective": "sequence"},
        CRF | {"learner": "naive_bayes"},
        CRF | {"multiclass": "one_vs_all"},
        CRF | {"decoder": "boundary"},
        {"decoder": "boundary", "multiclass": "joint"},
        {"decoder": "boundary", "scheme": "bio"},
        {"decoder": "boundary", "templates": ["lower[0]", "label[-1]"]},
        {"no_tag": True},
    ],
)
def test_a_senseless_combination_is_refused_with_the_sensible_ones(nlp, config):
    with pytest.raises(ValueError, match=r'makes no sense. These work:\n- decoder "greedy"'):
        nlp.add_pipe(NAME, config=config)


@pytest.mark.parametrize("config", [{}, CRF])
def test_l1_makes_a_smaller_model(nlp, docs, config):
    sizes = []
    for l1 in (0, 1e-3):
        learner = {"@misc": "spacy_linclass.Logistic.v1", "l1": l1, "learn_rate": 2}
        tagger = nlp.add_pipe(NAME, f"n{len(sizes)}", config=config | {"learner": learner}).fit(
            docs
        )
        assert entities(tagger(nlp.make_doc(PROBE))) == PROBE_ENTITIES
        sizes.append(len(tagger.to_bytes()))
    assert sizes[1] < sizes[0] / 2


def test_huge_weights_give_no_nan_in_an_memm(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner", config={"learner": "logistic", "decoder": "viterbi"})
    tagger.fit(docs).set_weight("label[-1]=B-time", "E-time", 1e6)
    tagger.set_weight("lower[0]=4", "B-time", 1e6)
    assert [0 <= entity._.confidence <= 1 for entity in nlp(PROBE).ents if entity.start == 5] == [
        True
    ]
