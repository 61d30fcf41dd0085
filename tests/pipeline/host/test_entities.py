"""The tagger in a pipeline that has entities of its own."""

import pytest
import spacy

from spacy_linclass import add_components, blank_pipeline, evaluate, read_inline
from spacy_linclass.pipeline.confidence import confidence_of
from tests.pipeline.host.guest import FOUND, NER, TEXT, corpus, host_of, trained
from tests.toy import PROBE, entities, reloaded, tagged


def test_entities_from_earlier_components_are_kept(nlp, docs):
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "ROOM", "pattern": "Hall", "id": "r1"}])
    nlp.add_pipe("linclass_ner").fit(docs)
    doc = nlp(PROBE)
    assert entities(doc)[0] == ("4 pm", "time")
    assert (doc.ents[-1].text, doc.ents[-1].label_, doc.ents[-1].id_) == ("Hall", "ROOM", "r1")


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_hosts_entities_block_until_they_may_be_overwritten(tmp_path):
    host = host_of(trained(), [("B2,", "CODE"), ("today", "DATE")])
    assert entities(host(TEXT))[-2:] == [("B2,", "CODE"), ("today", "DATE")]
    doc = host(TEXT)
    assert "claimed" in host.get_pipe(NER).explain(doc, doc.ents[-2]).note
    host.get_pipe(NER).overwrite = True
    for nlp in (host, reloaded(host, tmp_path)):
        doc = nlp(TEXT)
        assert entities(doc) == [*FOUND, ("today", "DATE")]
        assert [token.text for token in doc if token.ent_id_] == ["today"]
        assert [confidence_of(e) is None for e in doc.ents] == [False, False, True]
        assert all(token.ent_iob for token in doc)


@pytest.mark.filterwarnings("error::UserWarning")
def test_overwrite_leaves_blocked_tokens():
    nlp = trained(overwrite=True)
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc.char_span(17, 21)], default="unmodified")
    assert entities(nlp(doc)) == FOUND[1:]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_stock_recognizer_comes_after_an_added_tagger_and_warns_before_one():
    host = spacy.blank("en")
    host.add_pipe("ner").add_label("PERSON")
    host.initialize()
    host.add_pipe(NER, source=trained())
    with pytest.warns(UserWarning, match="entities of 'ner' block.*overwrite") as caught:
        host(TEXT), host(TEXT)
    assert len(caught) == 1
    assert add_components(host, corpus(host), factory="ner") == [f"{NER}_2"]
    assert host.pipe_names == [f"{NER}_2", "ner", NER]


@pytest.mark.filterwarnings("error::UserWarning")
def test_only_our_labels_are_scored():
    host = host_of(trained(), [("today", "DATE"), ("miss", "VERB")])
    gold = tagged(
        host,
        "Do not miss it at <time>9:45</time> in <place>Hall B2</place>, e.g. <DATE>today</DATE>",
    )
    scores = evaluate(host, [gold])["ents"]
    assert (list(scores.per_label), scores.overall["f"]) == (["place", "time"], 1)
    assert evaluate(host, [gold], fields=["DATE"])["ents"].per_label["DATE"]["f"] == 1


PATTERNS = [
    {"label": "TIME", "pattern": [{"TEXT": {"REGEX": r"\d:\d\d"}}]},
    {"label": "PERSON", "pattern": [{"IS_TITLE": True, "OP": "{2,3}"}]},
]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_seminar_tagger_keeps_its_score_beside_a_ruler(data):
    texts = [x for x in read_inline(data / "cmu-seminars") if not x.name.startswith("#")]
    texts.sort(key=lambda text: text.name)
    source, host = blank_pipeline(), spacy.blank("en")
    training = [text.to_doc(source) for i, text in enumerate(texts) if i % 5]
    source.add_pipe("linclass_ner").fit(training)
    host.add_pipe("entity_ruler").add_patterns(PATTERNS)
    tagger = host.add_pipe("linclass_ner", source=source)
    test = [text.to_doc(host) for text in texts[::5]]

    def f1(overwrite, spans_key):
        tagger.overwrite, tagger.spans_key = overwrite, spans_key
        return evaluate(host, test)["ents"].overall["f"]

    assert f1(False, None) < 0.5
    assert f1(True, None) >= 0.84
    assert f1(False, "seminar") >= 0.84
