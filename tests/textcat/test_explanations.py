import pytest

from tests.toy import PROBE, reloaded, total, winner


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
