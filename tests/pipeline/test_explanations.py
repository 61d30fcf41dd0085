import pickle
from itertools import product

import numpy as np
import pytest
import spacy

from tests.toy import PROBE, PROBE_ENTITIES, TAGGERS, entities, tagged, winner


def total(explanation):
    return sum(each.amount for each in explanation.contributions)


def reloaded(nlp, path):
    nlp.to_disk(path)
    return spacy.load(path)


@pytest.mark.parametrize("config", TAGGERS, ids=str)
def test_every_tagger_explains_every_token_and_entity_after_loading(nlp, docs, config, tmp_path):
    nlp.add_pipe("linclass_ner", config=config).fit(docs)
    nlp = reloaded(nlp, tmp_path)
    tagger, doc = nlp.get_pipe("linclass_ner"), nlp(PROBE)
    found = tagger.explain(doc)
    assert [each.span.text for each in found] == [entity.text for entity in doc.ents]
    assert all(each.contributions for each in found)
    for explanation in [*found, *(tagger.explain(doc, token) for token in doc)]:
        assert explanation.lead >= -1e-4
        assert total(explanation) == pytest.approx(explanation.lead, abs=1e-4)


@pytest.mark.parametrize("config", [{"objective": "sequence"}, {"learner": "logistic"}], ids=str)
def test_under_viterbi_the_runner_up_is_the_best_path_that_differs_there(nlp, docs, config):
    settings = {"decoder": "viterbi", "scheme": "bio", **config}
    tagger = nlp.add_pipe("linclass_ner", config=settings).fit(docs)
    doc = nlp("at 4 pm in")
    scores, tags = tagger.raw_scores(doc), tagger.outputs
    moves = {
        (a, b): tagger.get_weight(f"label[-1]={a}", b) for a in (*tags, "<start>") for b in tags
    }

    def step(row, previous, tag):
        if tag[0] == "I" and previous[2:] != tag[2:]:
            return -np.inf
        log_z = np.logaddexp.reduce([row[other] + moves[previous, other] for other in tags])
        return row[tag] + moves[previous, tag] - log_z * ("learner" in config)

    paths = {p: sum(map(step, scores, ("<start>", *p), p)) for p in product(tags, repeat=len(doc))}
    best = max(paths, key=paths.get)
    for place in (slice(0, 1), slice(1, 2), slice(1, 3), slice(3, 4)):
        second = max((path for path in paths if path[place] != best[place]), key=paths.get)
        explanation = tagger.explain(doc, doc[place])
        assert explanation.answer == " ".join(best[place])
        assert explanation.runner_up == " ".join(second[place])
        assert total(explanation) == pytest.approx(paths[best] - paths[second], abs=1e-4)


def test_a_greedy_decision_is_explained_by_its_weights_and_the_previous_tag(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner").fit(docs)
    explanation = tagger.explain(nlp(PROBE), 6)
    assert (explanation.answer, explanation.runner_up) == ("E-time", "I-time")
    amounts = {each.feature: each.amount for each in explanation.contributions}
    assert {"lower[0]=pm", "label[-1]=B-time"} <= set(amounts)
    for name, amount in amounts.items():
        difference = tagger.get_weight(name, "E-time") - tagger.get_weight(name, "I-time")
        assert amount == pytest.approx(difference, abs=1e-6)


def test_a_feature_knows_the_words_that_it_was_read_from(nlp):
    templates = ["line_head[0]", "lower[-2:-1]", "lower[-1]+lower[1]"]
    tagger = nlp.add_pipe("linclass_ner", config={"templates": templates})
    tagger.add_label("t")
    words = {
        "line_head[0]=when": (2,),
        "lower[-2:-1]=-": (3, 4),
        "lower[-1]+lower[1]=- <end>": (4,),
    }
    for name in words:
        tagger.set_weight(name, "W-t", 1)
    explanation = tagger.explain(nlp("Hi\nWhen-- noon"), 5)
    assert {each.feature: each.words for each in explanation.contributions} == words
    assert explanation.lead == 4 and explanation.contributions[0].amount == 2


def test_why_something_was_not_tagged(nlp, docs):
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "tree", "pattern": "Oak"}])
    tagger = nlp.add_pipe("linclass_ner", config={"threshold": 1.0}).fit(docs)
    gold = tagged(nlp, "A talk on <time>opera</time> at 4 pm\nin Oak Hall today")
    missed = tagger.explain(gold, gold.ents[0])
    assert missed.answer == "O" and missed.runner_up != "O" and missed.lead > 0
    assert "under the threshold" in tagger.explain(gold, 5).note
    claimed = tagger.explain(gold, 9)
    assert (claimed.runner_up, claimed.contributions) == (None, [])
    assert "earlier component" in str(claimed)
    assert tagger.explain(gold) == [] == tagger.explain(nlp(""))
    assert entities(gold) == [("opera", "time")]


def test_what_cannot_be_explained_is_refused(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner")
    with pytest.raises(ValueError, match="not trained"):
        tagger.explain(docs[0])
    tagger.fit(docs)
    for at, error in [(docs[1][0], ValueError), (docs[0][2:2], ValueError), ("pm", TypeError)]:
        with pytest.raises(error):
            tagger.explain(docs[0], at)
    with pytest.raises(TypeError, match="Give a Doc"):
        tagger.explain(PROBE)


def test_every_categorizer_explains_every_label(nlp, docs, categorizer_factory, learner, tmp_path):
    nlp.add_pipe(categorizer_factory, config={"learner": learner}).fit(docs)
    nlp = reloaded(nlp, tmp_path)
    pipe, doc = nlp.get_pipe(categorizer_factory), nlp(PROBE)
    scores = pipe.raw_scores(doc)
    assert pipe.explain(doc).answer == winner(doc)
    for label, own in scores.items():
        rival = max(score for other, score in scores.items() if other != label)
        lead = own - rival * (categorizer_factory == "linclass_textcat")
        explanation = pipe.explain(doc, label)
        assert [total(explanation), explanation.lead] == pytest.approx([lead, lead], abs=1e-4)
    words = {each.feature: each.words for each in pipe.explain(doc).contributions}
    assert (words["lower=on opera"], words["chars=<ope"]) == ((2, 3), (3,))
    assert pipe.explain(nlp("")).answer in scores


def test_the_top_features_tell_the_labels_apart(nlp, docs, categorizer_factory, learner):
    config = {"learner": learner, "word_ngrams": [1, 1], "word_skips": 0, "char_ngrams": []}
    top = nlp.add_pipe(categorizer_factory, config=config).fit(docs).top_features(2)
    assert {name for name, _ in top["sport"]} == {"lower=golf", "lower=judo"}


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
    assert {each.feature: each.amount for each in reasons} == RULE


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
