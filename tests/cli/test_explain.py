import json
from pathlib import Path

import pytest

from spacy_linclass.tagger.method import Decoder
from tests.toy import PROBE


def test_explaining_a_categorizer(linclass):
    linclass("train tickets.csv model")
    assert linclass("explain model", "on opera").out.startswith("arts leads ")
    assert linclass("explain model --label sport", "on opera").out.startswith("sport trails arts")
    top = linclass("explain model --label sport --top 40").out
    assert "lower=golf" in top and "arts" not in top.split() and 'the word "golf"' in top
    assert "only arts, science" in linclass("explain model x --label art", fails=True).err


def test_explaining_a_tagger(linclass):
    linclass("train mails model")
    assert '"4 pm" is time, with ' in linclass("explain model", PROBE).out
    assert linclass("explain model --at Opera", PROBE).out.startswith('"opera" is not tagged.')
    assert "whole tokens" in linclass("explain model --at oper", PROBE, fails=True).err
    assert linclass("explain model mails/00.txt --html").out.count('class="explanation"') == 2
    assert "--at" in linclass("explain model talk").err


def test_it_says_what_was_not_found(linclass, nlp, docs):
    nlp.add_pipe("linclass_textcat").fit(docs)
    nlp.add_pipe("linclass_ner").fit(docs)
    nlp.to_disk("both")
    result = linclass("explain both", "talk on opera")
    assert result.out.startswith("arts leads") and "No entity was found." in result.err
    assert "No entity was found." in linclass("explain both --html", "talk on opera").out
    assert not linclass("explain both --label arts", "talk on opera").err
    assert not linclass("explain both", PROBE).err
    page = linclass("explain both --label place --html", "A talk on opera at 4 pm").out
    assert "No place was found, only time." in page and "No entity" not in page
    Path("two.jsonl").write_text("\n".join(json.dumps({"text": x}) for x in (PROBE, "talk")))
    _, first, second = linclass("explain both two.jsonl").out.split("== two")
    assert "No entity was found" in second and "No entity was found" not in first


@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_a_text_is_read_as_often_for_many_entities_as_for_two(
    linclass, nlp, docs, decoder, monkeypatch
):
    nlp.add_pipe("linclass_ner", config={"decoder": decoder}).fit(docs)
    nlp.to_disk("model")
    calls, scores = [], Decoder.scores
    monkeypatch.setattr(Decoder, "scores", lambda *given: calls.append(1) or scores(*given))
    linclass("explain model", PROBE)
    n_calls = len(calls)
    assert linclass("explain model", "\n".join([PROBE] * 10)).out.count("confidence") >= 20
    assert len(calls) == 2 * n_calls > 0
