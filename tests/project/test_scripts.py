import re
import warnings
from html import unescape

import pytest
import spacy
import srsly
from spacy.tokens import DocBin, Span

from spacy_linclass import read_docs
from spacy_linclass.formats.inline import parse_inline
from tests.toy import ROOT

pytestmark = pytest.mark.usefixtures("scripts")


def test_the_sample_is_what_its_generator_writes(tmp_path):
    from scripts.make_sample import make_sample

    make_sample(tmp_path)
    written, bundled = (
        {file.name: file.read_text() for file in folder.iterdir()}
        for folder in (tmp_path, ROOT / "project" / "sample")
    )
    assert written == bundled


@pytest.mark.filterwarnings("error")
def test_the_line_that_names_the_board_is_dropped_and_mentions_follow(nlp):
    from scripts.seminars import SAMPLE, Corpus, read_announcements

    texts = read_announcements(SAMPLE)
    for doc, text in zip(Corpus(texts, True).docs_with_boards(nlp), texts, strict=True):
        assert "campus." in text.text and "campus." not in doc.text
        assert [e.text for e in doc.ents] == [text.text[m.start : m.end] for m in text.mentions]
        assert len(doc.cats) == 6 and sum(doc.cats.values()) == 1


def test_texts_labels_and_titles_stay_text(nlp):
    from scripts.visualize import render_report

    hostile = "<img src=x>{0}"
    doc = nlp.make_doc(f"{hostile} at noon {hostile}")
    doc.ents = [Span(doc, 0, 3, hostile)]
    doc.cats = {hostile: 1.0, "other": 0.0}
    doc.user_data.update(name=hostile)
    other = nlp.make_doc("plain")
    other.cats = {"other": 1.0}
    for factory in ("linclass_ner", "linclass_textcat"):
        nlp.add_pipe(factory).fit([doc, other] * 3)
    html = render_report(nlp, [doc], {"title": hostile, "notice": hostile, "is_cmu": False})
    assert "<img" not in html and unescape(html).count(hostile) >= 8
    assert html.count("<script") == 2  # the page's own program, and its data
    assert not re.search(r"<script src|<link|https?://", html)


@pytest.mark.slow
def test_cross_validation_prints_and_saves_its_tables(tmp_path, capsys, monkeypatch):
    from scripts.cross_validate import cross_validate

    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    for file in sorted((ROOT / "project" / "sample").iterdir())[::10]:
        (tmp_path / file.name).write_bytes(file.read_bytes())
    cross_validate(tmp_path / "out.json", str(tmp_path))
    results = srsly.read_json(tmp_path / "out.json")
    assert len(results["learners"]) == 8 and len(results["boards"]) == 4
    assert all(row["training F1"] > row["test F1"] for row in results["learners"])
    assert "Bulletin boards" in capsys.readouterr().out


@pytest.fixture
def seminars(data):
    from scripts.seminars import Corpus, read_announcements

    return Corpus(read_announcements(data / "cmu-seminars"), is_sample=False)


def test_the_tokenizer_expresses_nearly_every_real_mention(seminars, nlp):
    assert seminars.is_cmu
    with pytest.warns(UserWarning, match="misses the token edges"):
        n_expressed = sum(len(text.to_doc(nlp).ents) for text in seminars.announcements)
    assert n_expressed >= 982 + 433 + 757 + 643 - 5


@pytest.mark.filterwarnings("ignore:.*token edges")
def test_five_fold_scores_on_the_real_corpus(seminars, nlp):
    from scripts.cross_validate import board_accuracy, cross_validate_tagger

    texts = seminars.announcements
    assert cross_validate_tagger(texts, [t.to_doc(nlp) for t in texts]).test.overall.fscore >= 0.895
    assert board_accuracy(seminars.docs_with_boards(nlp), "svm") >= 0.70


def test_restyled_times_and_header_words_keep_their_mentions():
    from scripts.restyle import restyled, restyled_time
    from scripts.seminars import SAMPLE, read_announcements

    assert restyled_time("3:30 PM", "{h24:02}:{m}") == "15:30"
    assert restyled_time("12", "{h}{short}{half}") == "12pm"
    assert restyled_time("9:05 a.m", "{h24}h{m}") == "9h05"
    texts = read_announcements(SAMPLE)
    changed = [(old, new) for old in texts if (new := restyled(old)) != old]
    assert 25 < len(changed) < 55 and any("Venue:" in new.text for _, new in changed)
    for old, new in changed:
        for a, b in zip(old.mentions, new.mentions, strict=True):
            before, after = old.text[a.start : a.end], new.text[b.start : b.end]
            assert before == after or re.fullmatch(r"\d+([:.h]\d\d)?([ap]m)?", after)


@pytest.mark.slow
def test_invented_text_is_only_trained_on(tmp_path, nlp, monkeypatch):
    from scripts.convert import convert
    from scripts.seminars import SAMPLE

    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    convert(tmp_path, str(SAMPLE))
    # As `spacy train` reads them: `read_docs` gives either the entities or a span group.
    parts = {
        file.stem: list(DocBin().from_disk(file).get_docs(nlp.vocab))
        for file in tmp_path.glob("*.spacy")
    }
    assert [len(parts[name]) for name in ("dev", "test", "other-styles")] == [20, 20, 100]
    assert len(parts["train"]) > 600 and sum(bool(doc.cats) for doc in parts["train"]) == 60
    untidy = read_docs(ROOT / "project" / "announcements" / "untidy", nlp)
    held_out = {doc.text for doc in parts["other-styles"] + untidy}
    assert held_out.isdisjoint(doc.text for doc in parts["train"])
    # Only the model-written texts say anything of dates and titles.
    assert all(("details" in doc.spans) != bool(doc.cats) for doc in parts["train"])
    assert {span.label_ for doc in parts["train"] for span in doc.ents}.isdisjoint(
        ("date", "title")
    )


def test_people_get_common_names_and_nothing_else_changes():
    from scripts.rename import renamed

    markup = (
        "Host Qwyll: <speaker>Dr Zyxta Vrunk</speaker> in <location>Blorp Hall</location>. "
        "Meet <speaker>Vrunk</speaker>."
    )
    texts = renamed([parse_inline(str(n), markup, {"speaker", "location"}) for n in range(40)])
    changed = [x for x in texts if "Zyxta" not in x.text]
    assert 10 < len(changed) < 30
    for each in changed:
        full, place, surname = (each.text[x.start : x.end] for x in each.mentions)
        assert re.fullmatch(rf"Dr \w+ {surname}", full) and place == "Blorp Hall"
        assert each.text.startswith("Host ") and "Qwyll" not in each.text


def test_vectors_are_switched_on_in_the_config(tmp_path, nlp):
    from scripts.configure import configure

    nlp.to_disk(tmp_path / "my vectors")
    base, output = ROOT / "project" / "configs" / "seminars.cfg", tmp_path / "config.cfg"
    configure(base, output, str(tmp_path / "my vectors"))
    config = spacy.util.load_config(output)
    assert config["initialize"]["vectors"] == str(tmp_path / "my vectors")
    assert [each["vectors"] for each in config["components"].values()] == [True] * 3
    with pytest.raises(SystemExit, match="neither an installed pipeline nor"):
        configure(base, output, "no_such_vectors")
