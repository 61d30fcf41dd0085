import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from tests.toy import PROBE, PROBE_ENTITIES, blank, entities, examples_of, tagged


@pytest.mark.parametrize("scheme", ["BIO", "biewo"])
@pytest.mark.parametrize("multiclass", ["joint", "one_vs_all"])
def test_every_learner_scheme_and_multiclass(nlp, docs, learner, scheme, multiclass):
    config = {"learner": learner, "scheme": scheme, "multiclass": multiclass}
    assert nlp.add_pipe("linclass_ner", config=config).fit(docs).labels == ("place", "time")
    assert entities(nlp(PROBE)) == PROBE_ENTITIES


@pytest.mark.parametrize(
    ("alias", "name"), [("IOB", "bio"), ("Bilou", "biewo"), ("biluo", "biewo")]
)
def test_other_spellings_of_the_schemes(nlp, docs, alias, name):
    models = [
        nlp.add_pipe("linclass_ner", scheme, config={"scheme": scheme}) for scheme in (alias, name)
    ]
    assert models[0].fit(docs).to_bytes() == models[1].fit(docs).to_bytes()


@pytest.mark.parametrize("scheme", ["bio", "biewo"])
def test_adjacent_entities_stay_apart(nlp, scheme):
    doc = tagged(nlp, "with <p>Ann Lee</p> <p>Bob Ray</p> <p>Cy</p> now")
    nlp.add_pipe("linclass_ner", config={"scheme": scheme}).fit([doc] * 5)
    assert entities(nlp(doc.text)) == entities(doc)


def test_the_previous_label_carries_what_the_words_cannot(nlp):
    doc = tagged(nlp, "<a>x</a> <b>x</b> x " * 4)
    templates = ["label[-1]"]
    nlp.add_pipe("linclass_ner", config={"templates": templates}).fit([doc] * 5)
    assert [entity.label_ for entity in nlp("x x x x x").ents] == ["a", "b", "a", "b"]


@pytest.mark.parametrize(
    "label", ["O", "B-x", "creative-work", "a b", "时间", "<i>$", "-", "PERSON"]
)
def test_a_label_may_be_any_string(nlp, tmp_path, label):
    doc = nlp.make_doc("see Ann Lee now")
    doc.ents = [Span(doc, 1, 3, label)]
    nlp.add_pipe("linclass_ner").fit([doc] * 5)
    nlp.to_disk(tmp_path)
    assert entities(spacy.load(tmp_path)(doc.text)) == [("Ann Lee", label)]


def test_blocked_tokens_stay_blocked_and_all_others_are_decided(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner").fit(docs)
    doc = nlp.make_doc(PROBE)
    doc.set_ents([], blocked=[doc[5:7]], default="unmodified")
    assert entities(tagger(doc)) == PROBE_ENTITIES[1:]
    assert "".join(token.ent_iob_ for token in doc) == "OOOOOBBOOBIO"


@pytest.mark.parametrize("unknown", [["O", None, "O"], ["-", "-", "-"], None])
def test_unknown_gold_tags_are_not_learned_as_outside(nlp, learner, unknown):
    def example(tags):
        return Example.from_dict(nlp.make_doc("see Ann now"), {"entities": tags} if tags else {})

    examples = [example(["O", "U-p", "O"])] * 3 + [example(unknown)] * 40
    nlp.add_pipe("linclass_ner", config={"learner": learner}).fit(examples)
    assert entities(nlp("see Ann now")) == [("Ann", "p")]


def test_gold_tokens_that_differ_are_aligned_and_what_cannot_be_is_unknown(nlp):
    whole = Doc(nlp.vocab, ["at", "4pm", "now"], ents=["O", "B-t", "O"])
    cut = Doc(
        nlp.vocab, ["at", "4p", "m", "now"], [True, False, True, True], ents=["O", "B-t", "O", "O"]
    )
    with pytest.warns(UserWarning, match="40 of 43 gold entities miss the token edges"):
        nlp.add_pipe("linclass_ner").fit(examples_of(nlp, [whole] * 3 + [cut] * 40))
    assert entities(nlp("at 4pm now")) == [("4pm", "t")]


@pytest.mark.parametrize("scheme", ["bio", "biewo"])
def test_entities_hold_white_space_but_not_at_an_edge(nlp, scheme):
    doc = nlp.make_doc("in\nOak\nHall\nnow")
    doc.ents = [Span(doc, 1, 6, "place")]
    nlp.add_pipe("linclass_ner", config={"scheme": scheme}).fit([doc] * 5)
    assert entities(nlp(doc.text)) == [("Oak\nHall", "place")]


def test_crlf_text_has_the_features_of_lf_text(nlp):
    text = "Who: Ann \n\n  At 4 pm\nOak\n \nAnn\n"
    features = nlp.add_pipe("linclass_ner").features
    assert features(nlp.make_doc(text.replace("\n", "\r\n"))) == features(nlp.make_doc(text))


def test_a_higher_miss_cost_tags_a_doubtful_word(nlp):
    docs = [tagged(nlp, "see <p>May</p>")] * 10 + [tagged(nlp, "see May")] * 20
    for cost, expected in ((1, []), (5, [("May", "p")])):
        config = {
            "learner": {"@misc": "spacy_linclass.Logistic.v1", "learn_rate": 1},
            "miss_cost": cost,
        }
        tagger = nlp.add_pipe("linclass_ner", f"cost{cost}", config=config).fit(docs)
        assert entities(tagger(nlp.make_doc("see May"))) == expected


@pytest.mark.parametrize("as_examples", [False, True])
def test_gold_from_another_vocab_and_tokenizer(docs, as_examples):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "WHEN", "pattern": "soon"}])
    docs.append(tagged(blank(), "in <place>Room 12b</place>"))
    nlp.add_pipe("linclass_ner").fit(examples_of(nlp, docs) if as_examples else docs)
    assert entities(nlp(PROBE)) == PROBE_ENTITIES
