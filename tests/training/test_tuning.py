from spacy_linclass.tagger.tagger import Tagger
from spacy_linclass.textcat.categorizer import Categorizer
from tests.toy import PROBE, assert_learned, examples_of


def test_dev_picks_the_penalty_and_the_epoch(nlp, docs, factory, monkeypatch):
    def svm(l2):
        return {"@misc": "spacy_linclass.SVM.v1", "l2": l2}

    pipe = nlp.add_pipe(factory, config={"learner": svm(0.01), "epochs": 3, "threads": 1})
    scores = iter([0.2, 0.5, 0.1, 0.3, 0.9, 0.4, 0.9, 0.1, 0.1, 0.1, 0.1, 0.1])
    scorer = (Tagger, "_f1") if factory == "linclass_ner" else (Categorizer, "_quality")
    monkeypatch.setattr(*scorer, lambda *dev: lambda weights: next(scores))
    pipe.fit(docs, dev=docs[:5])
    assert (pipe.tuned["l2"], pipe.tuned["epochs"]) == (0.001, 2)
    chosen = nlp.create_pipe(factory, config={"learner": svm(0.001), "epochs": 2}).fit(docs)
    loaded = nlp.create_pipe(factory).from_bytes(pipe.to_bytes())
    assert loaded.tuned == pipe.tuned
    for each in (chosen, loaded):
        each.update(examples_of(nlp, docs))
    assert loaded.model.to_dict()["scalars"] == chosen.model.to_dict()["scalars"]
    assert pipe.fit(docs).tuned == {}


def test_dev_with_the_real_scorer(nlp, docs, factory, learner):
    nlp.add_pipe(factory, config={"learner": learner}).fit(docs[:45], dev=docs[45:])
    assert_learned(nlp(PROBE), factory)
