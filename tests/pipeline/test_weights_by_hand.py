"""`get_weight` and `set_weight`, for both components."""

import pickle

import pytest

from tests.toy import PROBE, PROBE_ENTITIES, entities, reloaded, winner

RULE = {"bias": -2, "lower[-1]=at": 1, "is_digit[0]=True": 1, "timeid[1]=True": 1}


@pytest.mark.parametrize(("decoder", "tag"), [("boundary", "start-stime"), ("greedy", "B-stime")])
def test_a_rule_written_by_hand(nlp, decoder, tag, learner, tmp_path):
    templates = ["lower[-1]", "is_digit[0]", "timeid[1]"]
    config = {"learner": learner, "decoder": decoder, "templates": templates}
    tagger = nlp.add_pipe("linclass_ner", config=config)
    tagger.add_label("stime")
    for feature, weight in RULE.items():
        tagger.set_weight(feature, tag, weight)
    for pipeline in (nlp, reloaded(nlp, tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = pipeline("the Seminar at 4 pm will")
        assert pipeline.get_pipe("linclass_ner").raw_scores(doc)[3][tag] == 1
        assert [entity.start for entity in doc.ents] == [3]
        for words in ("by 4 pm", "at four pm", "at 4 km"):
            assert not pipeline(f"the Seminar {words} will").ents
    reasons = tagger.explain(nlp("the Seminar at 4 pm will"), 3).contributions
    amounts = {each.feature: each.amount for each in reasons}
    if decoder == "boundary":
        assert amounts.pop("pairing") < 0  # the cost of its one token
    assert amounts == RULE


def test_a_categorizer_written_by_hand(nlp, learner):
    pipe = nlp.add_pipe("linclass_textcat", config={"learner": learner})
    for label in ("ham", "spam"):
        pipe.add_label(label)
    pipe.set_weight("bias", "ham", 0.5)
    pipe.set_weight("lower=free money", "spam", 2)
    assert [winner(nlp(text)) for text in ("FREE money", "free lunch")] == ["spam", "ham"]


def test_a_patch_changes_one_weight_and_holds_until_training_starts_afresh(nlp, docs, learner):
    tagger = nlp.add_pipe("linclass_ner", config={"learner": learner}).fit(docs)
    before = tagger.raw_scores(nlp(PROBE))
    tagger.set_weight("lower[+0]=zoo", "W-time", 1000)
    assert tagger.raw_scores(nlp(PROBE)) == before
    tagger.add_label("person")
    tagger.from_bytes(tagger.fit(docs, resume=True).to_bytes())
    assert tagger.get_weight("lower[0]=zoo", "W-time") == 1000
    assert entities(nlp(f"{PROBE} zoo")) == [*PROBE_ENTITIES, ("zoo", "time")]
    assert tagger.fit(docs).get_weight("lower[0]=zoo", "W-time") == 0


@pytest.mark.parametrize(
    ("factory", "arguments", "message"),
    [
        ("linclass_ner", ("lower[0]=At", "O", 1), "lower case"),
        ("linclass_ner", ("timeid[1]=true", "O", 1), "True or False"),
        ("linclass_ner", ("lower[9]=at", "O", 1), "not among the `templates`"),
        ("linclass_ner", ("lower[0]+lower[1]=at", "O", 1), "needs 2 value"),
        ("linclass_ner", ("label[-1]=B-tim", "O", 1), "no output 'B-tim'"),
        ("linclass_ner", ("bias", "time", 1), "no output 'time', only"),
        ("linclass_ner", ("bias", "O", float("nan")), "must be a number"),
        ("linclass_textcat", ("opera", "arts", 1), "start with lower="),
        ("linclass_textcat", ("lower=a b c", "arts", 1), "needs 2 value"),
    ],
)
def test_a_weight_that_would_do_nothing_is_refused(nlp, docs, factory, arguments, message):
    with pytest.raises(ValueError, match=message):
        nlp.add_pipe(factory).fit(docs).set_weight(*arguments)


def test_every_name_that_a_model_prints_reads_its_own_weight(nlp, docs, factory):
    for doc in docs[::2]:
        with doc.retokenize() as retokenizer:
            retokenizer.merge(doc[1:4])
    pipe = nlp.add_pipe(factory).fit(docs)
    weights = pipe.model.weights
    read = [pipe.get_weight(name, pipe.outputs[1]) for name in weights.features.names]
    assert read == weights.matrix[:, 1].tolist()
