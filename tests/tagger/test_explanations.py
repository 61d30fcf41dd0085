from itertools import product

import numpy as np
import pytest
from spacy.tokens import Span

from spacy_linclass.data.explanation import COMMON
from spacy_linclass.display.groups import main_reasons
from tests.toy import PROBE, PROBE_ENTITIES, TAGGERS, entities, reloaded, tagged, total


@pytest.mark.slow
@pytest.mark.parametrize("config", TAGGERS, ids=str)
def test_every_tagger_explains_every_token_and_entity_after_loading(nlp, docs, config, tmp_path):
    nlp.add_pipe("linclass_ner", config=config).fit(docs)
    nlp = reloaded(nlp, tmp_path)
    tagger, doc = nlp.get_pipe("linclass_ner"), nlp(PROBE)
    found = tagger.explain(doc)
    assert entities(doc) == PROBE_ENTITIES
    assert [each.span.text for each in found] == [entity.text for entity in doc.ents]
    assert all(each.contributions for each in found)
    for why, (_, label) in zip(found, PROBE_ENTITIES, strict=True):
        assert label not in why.runner_up and label in why.edges.sides[1]
    for explanation in [
        *found,
        *(why.edges for why in found),
        *(tagger.explain(doc, token) for token in doc),
    ]:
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
    assert best == ("O", "B-time", "I-time", "O")

    def check(explanation, place, others):
        second = max(others, key=paths.get)
        assert explanation.answer == " ".join(best[place])
        assert explanation.runner_up == " ".join(second[place])
        assert total(explanation) == pytest.approx(paths[best] - paths[second], abs=1e-4)

    for place in (slice(0, 1), slice(1, 2), slice(0, 3), slice(3, 4)):
        check(tagger.explain(doc, doc[place]), place, (x for x in paths if x[place] != best[place]))
    [entity], place = tagger.explain(doc), slice(1, 3)
    with_time = {path for path in paths if "time" in str(path[place])}
    check(entity, place, paths.keys() - with_time)
    check(
        entity.edges, place, (x for x in with_time if x[place] != best[place] or x[3] == "I-time")
    )


@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_an_entity_is_first_compared_with_other_labels_though_an_edge_is_closer(nlp, decoder):
    config = {"templates": ["lower[0]", "lower[-1]"], "decoder": decoder, "normalize": False}
    tagger = nlp.add_pipe("linclass_ner", config=config)
    tagger.add_label("who"), tagger.add_label("where")
    weights = [("[0]=ann", "B-who", 9), ("[0]=ann", "B-where", 4), ("[0]=ann", "W-who", 8.5)]
    if decoder == "boundary":
        weights = [("[0]=ann", "start-who", 9), ("[0]=ann", "start-where", 4)]
        weights += [("[-1]=lee", "end-who", 1), ("[-1]=lee", "end-where", 1)]
        weights += [("[-1]=ann", "end-who", 0.5), ("[0]=lee", "start-who", -9)]
        weights += [("[0]=lee", "start-where", -9)]
    for feature, output, weight in weights:
        tagger.set_weight(f"lower{feature}", output, weight)
    [why] = tagger.explain(nlp("Ann Lee"))
    assert (why.sides, why.lead) == (("who", "where"), pytest.approx(5))
    assert [(each.feature, each.amount) for each in why.contributions] == [("lower[0]=ann", 5)]
    assert why.edges.sides[1] == '"Ann" as who'
    amounts = [each.amount for each in why.edges.contributions if each.feature != "pairing"]
    assert sum(amounts) == pytest.approx(0.5) and total(why.edges) == pytest.approx(why.edges.lead)
    for shown in why.to_text(), why.to_html():
        assert shown.index("compared with where") < shown.index("With other edges")


def test_what_nearly_every_token_has_is_one_last_line(nlp):
    templates = ["clock[0]", "lower[0]", "line_head[0]"]
    tagger = nlp.add_pipe("linclass_ner", config={"templates": templates})
    tagger.add_label("who")
    weights = {"bias": 7, "clock[0]=no": 9, "line_head[0]=so": 5, "lower[0]=ann": 1}
    for feature, weight in weights.items():
        tagger.set_weight(feature, "W-who", weight)
    why = tagger.explain(nlp("so " * 60 + "Ann"), 60)
    assert {each.feature: each.amount for each in why.contributions} == weights
    assert [line.split(None, 1) for line in why.to_text().splitlines()[2:6]] == [
        ["+1.000", "Its own words (1 feature)"],
        ["+1.000", 'the word itself is "ann"  [lower[0]=ann]'],
        ["+21.000", f"{COMMON} (3 features)"],
        ["+22.000", "In all"],
    ]
    assert main_reasons(why) == ['the word itself is "ann"']
    assert "line_head" in tagger.explain(nlp("so Ann"), 1).to_text()  # too short to tell


@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_a_list_of_spans_is_explained_as_each_would_be(nlp, docs, decoder):
    tagger = nlp.add_pipe("linclass_ner", config={"decoder": decoder}).fit(docs)
    doc = nlp(PROBE)
    places = [*doc.ents, Span(doc, 3, 4, "place"), doc[0], 2]
    together = tagger.explain(doc, places)
    assert list(map(str, together)) == [str(tagger.explain(doc, each)) for each in places]
    assert tagger.explain(doc, []) == []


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
    for at, error, message in [
        (docs[1][0], ValueError, "belongs to another Doc"),
        (docs[0][2:2], ValueError, "The span to explain is empty"),
        ("pm", TypeError, "Give a Span, a Token or a token's index"),
    ]:
        with pytest.raises(error, match=message):
            tagger.explain(docs[0], at)
    with pytest.raises(TypeError, match="Give a Doc"):
        tagger.explain(PROBE)
