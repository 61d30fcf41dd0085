"""`spans_key`: gold from, and answers to, `doc.spans`."""

import json
import warnings

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.training import Example

import spacy_linclass as linclass
from spacy_linclass.data.gold import gold_mentions
from spacy_linclass.display.prediction_tables import as_csv
from spacy_linclass.display.predictions import Extras, as_jsonl
from spacy_linclass.pipeline.fitting import Tuning, tune_and_fit
from spacy_linclass.pipeline.predictions import predictions
from spacy_linclass.recipes.predict import predict
from tests.toy import PROBE, PROBE_ENTITIES, blank, entities, examples_of, spacy_train

NER, KEY = "linclass_ner", {"spans_key": "sc"}
MARKUP = "Ask <org>Bank of <city>{}</city></org> for <guest><host>{}</host></guest> on day {}"
TEXT = "Ask Bank of Rome for Ann on day 99"
FOUND = [("Bank of Rome", "org"), ("Rome", "city"), ("Ann", "guest"), ("Ann", "host")]

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def file(tmp_path):
    cities, names = ("Rome", "Oslo", "New York"), ("Ann", "Bob")
    lines = [MARKUP.format(cities[i % 3], names[i % 2], i) for i in range(30)]
    (tmp_path / "nested.txt").write_text("\n".join(lines))
    return tmp_path / "nested.txt"


@pytest.fixture
def nested(nlp, file):
    return linclass.read_docs(file, nlp, linclass.ReadOptions(lines=True, **KEY))


def spans(doc):
    ordered = sorted(doc.spans["sc"], key=lambda span: (span.start, span.label_))
    return [(span.text, span.label_) for span in ordered]


@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_nested_spans_are_learned_saved_and_explained(nlp, nested, decoder, tmp_path):
    linclass.add_components(nlp, nested, config={"decoder": decoder})
    linclass.fit_pipeline(nlp, nested)
    nlp.to_disk(tmp_path / "model")
    loaded = spacy.load(tmp_path / "model")
    tagger, doc = loaded.get_pipe(NER), loaded(TEXT)
    assert spans(doc) == FOUND and not doc.has_annotation("ENT_IOB")
    restored = Doc(doc.vocab).from_bytes(doc.to_bytes())
    copy = restored.spans["sc"]
    confidences = [span._.confidence for span in doc.spans["sc"]]
    assert confidences == [x._.confidence for x in copy] == copy.attrs["scores"].tolist()
    assert len(set(confidences)) == 4
    assert sorted(linclass.best_answers(doc)) == sorted(tagger.labels)
    assert len(tagger.explain(doc)) == 4
    assert all(span.label_ in tagger.explain(doc, span).answer for span in doc.spans["sc"])
    assert list(tagger.raw_scores(doc)[0]) == list(tagger.top_features()) == list(tagger.outputs)
    tagger.set_weight("bias", tagger.outputs[-1], 0.5)
    assert tagger.get_weight("bias", tagger.outputs[-1]) == 0.5
    assert spans(loaded(doc)) == spans(loaded(TEXT))
    assert tagger.compact().labels == nlp.get_pipe(NER).labels


def test_layers_give_flat_entities_without_the_key(nlp, nested):
    nlp.add_pipe(NER, config=KEY).fit(nested).spans_key = None
    assert len(nlp(TEXT).ents) == 2


def test_the_app_keeps_its_entities_and_spans(nlp, docs, tmp_path):
    nlp.add_pipe(NER).fit(docs)
    nlp.to_disk(tmp_path / "model")
    source = spacy.load(tmp_path / "model", config={f"components.{NER}.spans_key": "sc"})
    host = spacy.blank("en")
    ruler = host.add_pipe("span_ruler", config=KEY | {"annotate_ents": True})
    ruler.add_patterns(
        [{"label": "TIME", "pattern": "4 pm"}, {"label": "DATE", "pattern": "today"}]
    )
    tagger = host.add_pipe(NER, source=source)
    doc = host(PROBE)
    assert entities(doc) == [("4 pm", "TIME"), ("today", "DATE")]
    assert spans(doc) == [("4 pm", "TIME"), *PROBE_ENTITIES, ("today", "DATE")]
    assert [span._.confidence is None for span in doc.spans["sc"]] == [True, True, False, False]
    assert (doc.spans["sc"].attrs["scores"] > 0).tolist() == [False, False, True, True]
    [(prediction, _)] = predictions(host, [(host.make_doc(PROBE), None)])
    assert len(prediction.mentions) == 4
    (tmp_path / "probe.txt").write_text(PROBE)
    rows = list(predict(host, tmp_path / "probe.txt", linclass.ReadOptions(lines=False)))
    [row] = map(json.loads, as_jsonl(host, rows, Extras()))
    assert [each["confidence"] is None for each in row["entities"]] == [True, False, False, True]
    assert "Oak Hall,0." in list(as_csv(host, rows, Extras()))[1]
    tagger.overwrite = True
    assert spans(host(PROBE)) == [*PROBE_ENTITIES, ("today", "DATE")]
    assert len(host("").spans["sc"]) == 0


def test_scores(nlp, nested):
    warnings.filterwarnings("ignore", ".*overlap the training data")  # the texts are of one form
    linclass.add_components(nlp, nested, config=KEY)
    training, dev = linclass.hold_out(nested)
    tune_and_fit(nlp, training, Tuning(asked=True), seed=0)
    for scores in (linclass.evaluate(nlp, dev), linclass.cross_validate(nlp, training, 2)):
        assert (len(scores["ents"].per_label), scores["ents"].overall["f"]) == (4, 1)
    dev[0].spans["sc"].append(Span(dev[0], 0, 1, "org"))
    assert linclass.evaluate(nlp, dev)["ents"].overall["r"] == pytest.approx(24 / 25)
    assert nlp.evaluate(examples_of(nlp, dev))["spans_sc_r"] == pytest.approx(24 / 25)


@pytest.mark.slow
def test_spacy_train(nlp, nested, tmp_path):
    nlp.add_pipe(NER, config=KEY)
    trained = spacy_train(tmp_path, nlp.config, nested, eval_frequency=1)
    assert spans(trained(TEXT)) == FOUND
    assert trained.meta["performance"]["spans_sc_f"] == 1
    assert trained.config["training"]["score_weights"]["spans_sc_f"] == 1


def test_resuming_adds_a_layer(nlp, docs, nested):
    tagger = nlp.add_pipe(NER, config=KEY).fit(docs)
    assert spans(nlp(PROBE)) == PROBE_ENTITIES
    with pytest.warns(UserWarning, match="lacks 2 of the 2 labels"):
        tagger.fit(nested, resume=True)
    assert spans(nlp(TEXT)) == FOUND


def test_a_doc_without_the_group_is_not_annotated(nlp, nested):
    bare = [nlp.make_doc(TEXT) for _ in range(100)]
    for doc in bare:
        doc.ents = [Span(doc, 0, 1, "VERB")]
    tagger = nlp.add_pipe(NER, config=KEY).fit(nested + bare)
    nlp.update([Example(doc, doc) for doc in bare])
    assert spans(nlp(TEXT)) == FOUND and "VERB" not in tagger.labels


def test_a_label_inside_itself_warns(nlp, nested):
    nested[0].spans["sc"].append(Span(nested[0], 1, 2, "org"))
    with pytest.warns(UserWarning, match="overlap a longer one"):
        nlp.add_pipe(NER, config=KEY).fit(nested)


@pytest.mark.parametrize("keep_tokens", [False, True])
def test_a_spacy_file_needs_no_options(nested, tmp_path, keep_tokens):
    DocBin(docs=nested).to_disk(path := tmp_path / "train.spacy")
    docs = linclass.read_docs(path, nlp := blank(), keep_tokens=keep_tokens)
    linclass.add_components(nlp, docs)
    linclass.fit_pipeline(nlp, docs)
    assert spans(nlp(TEXT)) == FOUND
    nested[0].spans["other"] = [Span(nested[0], 0, 1, "verb")]
    DocBin(docs=nested).to_disk(path)
    with pytest.raises(ValueError, match=r"\['other', 'sc'\].*--spans-key"):
        linclass.read_docs(path, nlp)
    assert len(linclass.read_docs(path, nlp, linclass.ReadOptions(**KEY))) == 30


def test_the_warning_names_the_cure_and_tags_nest_again(nlp, file, nested):
    with pytest.warns(UserWarning, match="--spans-key"):
        flat = linclass.read_docs(file, nlp, linclass.ReadOptions(lines=True))
    nlp.add_pipe(NER, config=KEY).fit(flat)
    doc = nlp(TEXT)
    assert linclass.write_inline(doc, doc.spans["sc"]) == MARKUP.format("Rome", "Ann", 99)


@pytest.mark.parametrize(("key", "other"), [(None, "sc"), ("sc", None)])
def test_a_misaligned_mention_is_gold_only_where_it_was_lost(key, other):
    text = linclass.TaggedText("a", "Ask Ann of Rome", (linclass.Mention(4, 6, "guest"),))
    with pytest.warns(UserWarning, match="misses the token edges"):
        doc = text.to_doc(blank(), key)
    city = [Span(doc, 3, 4, "city")]
    if other:
        doc.spans[other] = city
    else:
        doc.ents = city
    assert [x.label for x in gold_mentions(doc, key)] == ["guest"]
    assert [x.label for x in gold_mentions(doc, other)] == ["city"]
