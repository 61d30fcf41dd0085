import pickle
import sys
import unicodedata

import pytest

from spacy_linclass import TextClassifier
from spacy_linclass.pipeline.tokenizer import token_pattern
from tests.toy import labelled, reloaded


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("(12:00pm-1pm).", "( 12 : 00 pm - 1 pm ) ."),
        ("5:00 p.m.", "5 : 00 p . m ."),
        ("a_b don't", "a _ b don ' t"),
        ("...", ". . ."),
        ("café, Ångström", "café , Ångström"),
        ("cafe\u0301s!", "cafe\u0301s !"),
        ("हिन्दी भाषा। தமிழ் বাংলা", "हिन्दी भाषा । தமிழ் বাংলা"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("ok❤\ufe0f!", "ok ❤\ufe0f !"),
    ],
)
def test_tokens(nlp, text, tokens):
    for tokenizer in (nlp.tokenizer, pickle.loads(pickle.dumps(nlp.tokenizer))):
        doc = tokenizer(text)
        assert [token.text for token in doc] == tokens.split()
        assert doc.text == text


def test_no_combining_mark_splits_a_word():
    characters = map(chr, range(sys.maxunicode + 1))
    marks = [mark for mark in characters if unicodedata.category(mark).startswith("M")]
    assert all(token_pattern().fullmatch(f"a{mark}b") for mark in marks)


def test_a_long_run_of_punctuation_is_scanned_once(nlp):
    # spaCy's loop over prefixes and suffixes is the quadratic part, and it has nothing to do.
    assert nlp.tokenizer.prefix_search is None and nlp.tokenizer.suffix_search is None
    assert len(nlp("-=" * 100_000)) == 200_000


def test_a_lone_surrogate_is_located(nlp, tmp_path):
    text, where = "Nice one \ud83d, thanks", r'U\+D83D at offset 9, in "Nice one \\ud83d, thanks"'
    for read in (nlp, reloaded(nlp, tmp_path), lambda x: TextClassifier().fit([x, "b"], [0, 1])):
        with pytest.raises(ValueError, match=where):
            read(text)
    classifier = TextClassifier().fit(["nice one", "awful"], ["good", "bad"])
    assert list(classifier.predict([text])) == ["good"]


def test_a_lone_surrogate_in_a_label_is_located(nlp):
    pipe = nlp.add_pipe("linclass_textcat")
    with pytest.raises(ValueError, match="label has the lone surrogate"):
        pipe.add_label("a\ud83d")
    with pytest.raises(ValueError, match=r"label.* has the lone surrogate"):
        pipe.fit([labelled(nlp, "a", "a\ud83d"), labelled(nlp, "b", "b")]).to_bytes()
