"""What is too large is refused before it is made."""

import pytest

from spacy_linclass.linear import limits


def test_a_table_past_the_limit_is_refused_with_advice(nlp, docs, factory, monkeypatch):
    pipe = nlp.add_pipe(factory).fit(docs)
    saved = pipe.to_bytes()
    monkeypatch.setattr(limits, "MAX_CELLS", 500)
    with pytest.raises(ValueError, match=r"features by \d outputs.*limit is 500.*fewer features"):
        pipe.fit(docs[:3])
    with pytest.raises(ValueError, match=r"documents or tokens by.*smaller batches"):
        pipe.fit(docs * 6)
    monkeypatch.undo()
    assert pipe.to_bytes() == saved


def test_labels_past_the_limit_are_refused(nlp, factory):
    pipe = nlp.add_pipe(factory)
    limit = 250 if factory == "linclass_ner" else 10_000
    doc = nlp.make_doc("x " * (limit + 1))
    doc.ents = [(f"L{i}", i, i + 1) for i in range(limit + 1)]
    doc.cats = {f"L{i}": float(not i) for i in range(limit + 1)}
    with pytest.raises(ValueError, match=f"the limit is {limit:,}"):
        pipe.fit([doc])


@pytest.mark.parametrize("setting", ["seed", "min_count"])
def test_a_number_that_the_model_file_cannot_hold_is_refused_before_training(nlp, setting):
    with pytest.raises(ValueError, match=f"`{setting}` must be a number"):
        nlp.add_pipe("linclass_textcat", config={setting: 2**62})
