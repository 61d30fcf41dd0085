"""The settings that a corpus of long texts chooses."""

import spacy

from spacy_linclass.textcat import choices
from tests.toy import answers, labelled, noisy_docs, winner


def test_long_texts_drop_what_is_not_worth_its_cost(nlp, long_docs, tmp_path):
    pipe = nlp.add_pipe("linclass_textcat").fit(long_docs)
    assert list(pipe.chosen) == ["word_skips", "char_ngrams", "min_count", "learner"]
    assert pipe.model.learner.l2 == 5e-6
    nlp.to_disk(tmp_path)
    twin = spacy.load(tmp_path)
    loaded = twin.get_pipe("linclass_textcat")
    assert loaded.chosen == pipe.chosen and answers(twin("ba be")) == answers(nlp("ba be"))
    assert list(loaded.features(twin("ba"))) == ["lower=<start> ba", "lower=ba", "lower=ba <end>"]
    loaded.fit(noisy_docs(twin, 30))
    assert not loaded.chosen and loaded.model.learner.l2 == 2e-4
    assert "chars=ba" in loaded.features(twin("ba"))


def test_the_users_settings_are_not_chosen_for_them(nlp, long_docs, monkeypatch):
    monkeypatch.setattr(choices, "MOST_CELLS_WITH_PAIRS", 100)
    config = {"char_ngrams": [1, 5], "min_count": 1, "learner": {"name": "svm", "l2": 0.1}}
    pipe = nlp.add_pipe("linclass_textcat", config=config).fit(long_docs)
    assert pipe.chosen == {"word_ngrams": [1, 1], "word_skips": 0}


def test_long_texts_without_spaces_keep_their_characters(nlp, long_docs):
    docs = [
        labelled(nlp, "。".join(x.text.replace(" ", "")[i : i + 8] for i in range(9)), winner(x))
        for x in long_docs
    ]
    assert not nlp.add_pipe("linclass_textcat").fit(docs).chosen
