import json
from pathlib import Path

import pytest

from spacy_linclass import cross_validate
from tests.toy import tagged

MULTILABEL = "linclass_textcat_multilabel"


def test_cross_validation_tests_each_document_once_on_a_model_that_never_saw_it(linclass):
    Path("a.csv").write_text(
        "text,label\n" + "".join(f"{chr(0x4E00 + i)},{i % 2}\n" for i in range(40))
    )
    scores = json.loads(linclass("evaluate a.csv --folds 4 --json").out)["linclass_textcat"]
    assert scores["n_docs"] == 40 and scores["overall"]["f"] == 0.5
    assert "ents: F1 100.0 on 60 documents" in linclass("evaluate mails --folds 3").out


@pytest.mark.parametrize("factory", ["linclass_textcat", MULTILABEL])
def test_a_class_of_one_text_is_a_miss_and_does_not_abort_the_folds(nlp, factory):
    docs = [tagged(nlp, f"fine {i}", ok=1.0) for i in range(19)]
    docs += [tagged(nlp, "broken", ok=0.0, bad=1.0) for _ in range(2)]
    nlp.add_pipe(factory)
    scores = cross_validate(nlp, docs)[factory]
    assert (scores.n_docs, scores.confusion["ok", "ok"], scores.per_label["bad"]["r"]) == (
        21,
        19,
        0,
    )


def test_entities_in_one_document_do_not_abort_the_folds(nlp):
    docs = [tagged(nlp, f"fine {i}") for i in range(9)] + [tagged(nlp, "in <city>Rome</city>")]
    nlp.add_pipe("linclass_ner")
    assert cross_validate(nlp, docs)["ents"].confusion["city", ""] == 1
