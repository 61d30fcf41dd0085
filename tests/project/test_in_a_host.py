"""The seminar tagger in a pipeline that has spaCy's English tokens, and entities of its own."""

import pytest
import spacy

import spacy_linclass as linclass

PATTERNS = [
    {"label": "TIME", "pattern": [{"TEXT": {"REGEX": r"\d:\d\d"}}]},
    {"label": "PERSON", "pattern": [{"IS_TITLE": True, "OP": "{2,3}"}]},
]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_floor_on_fold_0(data):
    texts = [x for x in linclass.read_inline(data / "cmu-seminars") if not x.name.startswith("#")]
    texts.sort(key=lambda text: text.name)
    source, host = linclass.blank_pipeline(), spacy.blank("en")
    training = [text.to_doc(source) for i, text in enumerate(texts) if i % 5]
    source.add_pipe("linclass_ner").fit(training)
    host.add_pipe("entity_ruler").add_patterns(PATTERNS)
    tagger = host.add_pipe("linclass_ner", source=source)
    test = [text.to_doc(host) for text in texts[::5]]

    def f1(overwrite, spans_key):
        tagger.overwrite, tagger.spans_key = overwrite, spans_key
        return linclass.evaluate(host, test)["ents"].overall["f"]

    assert f1(False, None) < 0.5
    assert f1(True, None) >= 0.84
    assert f1(False, "seminar") >= 0.84
