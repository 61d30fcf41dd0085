"""Which predicted spans count as hits, and which gold ones as misses."""

import json

import pytest
from spacy.tokens import Doc, Span

from spacy_linclass import evaluate, read_docs
from tests.evaluation.rulers import ruler_for


def with_spans(nlp, tmp_path, rows):
    file = tmp_path / "spans.jsonl"
    file.write_text("".join(json.dumps({"text": t, "entities": s}) + "\n" for t, s in rows))
    with pytest.warns(UserWarning, match="left out"):
        return read_docs(file, nlp)


def test_spans_that_are_a_character_short_are_misses_and_their_tokens_excuse_nothing(nlp, tmp_path):
    rows = [(f"Paris {i}", [[0, 5 if i < 10 else 4, "city"]]) for i in range(99)]
    docs = with_spans(nlp, tmp_path, [*rows, ("Paris", [[0, 4, "city"]])])
    scores = evaluate(ruler_for(nlp, city="Paris"), docs)["ents"]
    assert scores.overall == pytest.approx({"p": 0.1, "r": 0.1, "f": 0.1})
    content = scores.to_dict()
    assert (content["n_docs"], content["n_misaligned"], content["n_overlapping"]) == (100, 90, 0)
    assert content["per_label"]["city"]["gold"] == 100
    assert "90 of the 100 gold mentions cannot be expressed" in repr(scores)


@pytest.mark.parametrize(
    "found", [{"org": "Bank of Paris"}, {"city": "Paris"}, {"firm": "Bank of Paris"}]
)
def test_of_overlapping_mentions_all_count_and_any_one_is_a_hit(nlp, tmp_path, found):
    spans = [[0, 13, "org"], [0, 13, "firm"], [8, 13, "city"]]
    docs = with_spans(nlp, tmp_path, [("Bank of Paris", spans)])
    scores = evaluate(ruler_for(nlp, **found), docs)["ents"]
    assert scores.overall == pytest.approx({"p": 1, "r": 1 / 3, "f": 0.5})
    assert (scores.n_misaligned, scores.n_overlapping) == (0, 2)


def test_gold_on_other_tokens_counts_and_unannotated_text_does_not(nlp):
    doc = Doc(nlp.vocab, ["New", "castle", "Rome"], [False, True, False])
    doc.set_ents([Span(doc, 0, 1, "age")], missing=[doc[2:]])
    scores = evaluate(ruler_for(nlp, age="Newcastle", city="Rome"), [doc])["ents"]
    assert scores.confusion == {("age", ""): 1, ("", "age"): 1} and scores.n_misaligned == 1
