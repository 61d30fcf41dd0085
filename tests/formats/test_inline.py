import random
import tarfile
import warnings

import pytest
from spacy.tokens import Span

from spacy_linclass import read_inline, write_inline
from tests.random_input import random_doc, seeds
from tests.toy import entities

pytestmark = pytest.mark.filterwarnings("error")

MARKUP = (
    "<id.1@host>\nAt <start_1>4 pm</start_1><end-2>-5</end-2> in\n"
    "<où>Café\nNoir</où>, 1 < 2 & <br>\n"
)


def read(tmp_path, markup):
    (tmp_path / "a.txt").write_text(markup, encoding="utf-8")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        [text] = read_inline(tmp_path / "a.txt")
    return text, [str(warning.message) for warning in caught]


def mentions(text):
    return [(text.text[m.start : m.end], m.label) for m in text.mentions]


def test_out_is_what_came_in(nlp, tmp_path):
    text, problems = read(tmp_path, MARKUP)
    assert text.text == "<id.1@host>\nAt 4 pm-5 in\nCafé\nNoir, 1 < 2 & <br>\n" and not problems
    doc = text.to_doc(nlp)
    assert entities(doc) == [("4 pm", "start_1"), ("-5", "end-2"), ("Café\nNoir", "où")]
    assert write_inline(doc) == MARKUP


def test_structure_tags_vanish_however_unbalanced(tmp_path):
    text, problems = read(tmp_path, "<sentence>a <t>4</sentence> pm</t></paragraph><sentence>")
    assert (text.text, mentions(text), problems) == ("a 4 pm", [("4 pm", "t")], [])


def test_white_space_at_the_edge_of_a_mention_is_no_part_of_it(tmp_path):
    assert mentions(read(tmp_path, "at<t> 4 pm\n</t>")[0]) == [("4 pm", "t")]


@pytest.mark.parametrize(
    ("markup", "problem"),
    [
        ("\n<t>x\n<t>4</t>", "line 2: <t> is not closed"),
        ("<t>4</t>\n\n<t>x", "line 3: <t> is not closed"),
        ("<t>4</t>\nx</t>", "line 2: </t> was not opened"),
        ("<t>4</t>\n<t> </t>", "line 2: <t> holds no text"),
    ],
)
def test_a_broken_tag_is_a_located_warning_and_the_rest_is_read(tmp_path, markup, problem):
    text, problems = read(tmp_path, markup)
    assert mentions(text) == [("4", "t")]
    assert problems == [f"a.txt, {problem}, and is left out."]


def test_a_span_off_the_token_edges_is_a_warning_and_unknown(nlp, tmp_path):
    text, _ = read(tmp_path, "<t>4</t>\nby <p>Ann Le</p>e now")
    with pytest.warns(UserWarning, match="a.txt, line 2: the p 'Ann Le' misses the token edges"):
        doc = text.to_doc(nlp)
    assert [token.ent_iob_ for token in doc] == ["B", "O", "O", "", "", "O"]


def test_of_nested_mentions_the_longest_is_kept(nlp, tmp_path):
    text, _ = read(tmp_path, "<place><p>Lee</p> Hall</place>")
    with pytest.warns(UserWarning, match="line 1: the p 'Lee' overlaps"):
        assert entities(text.to_doc(nlp)) == [("Lee Hall", "place")]


@pytest.fixture
def folder(tmp_path):
    files = {"b": "<t>4</t>", "B": "<br> x", "sub/a": "<t>5</t>"}
    files |= dict.fromkeys(["#b#", "b~", ".DS_Store", "sub/._a", ".git/x", "Thumbs.db"], "\xff")
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content, encoding="latin-1")
    return tmp_path / "in"


def test_a_folder_and_its_archive_read_alike_without_leftovers(folder, tmp_path):
    with tarfile.open(tmp_path / "in.tar.gz", "w:gz") as archive:
        archive.add(folder, ".")
    texts = read_inline(folder)
    assert [(text.name, text.text) for text in texts] == [
        ("B", "<br> x"),
        ("b", "4"),
        ("sub/a", "5"),
    ]
    assert read_inline(tmp_path / "in.tar.gz") == texts
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "in.tar.gz"]


def test_a_name_closed_in_another_file_is_a_tag(folder):
    (folder / "c").write_text("<t>6")
    with pytest.warns(UserWarning, match="c, line 1: <t> is not closed"):
        assert read_inline(folder)[2].text == "6"


def test_an_empty_file_is_a_warning(folder):
    (folder / "c").touch()
    with pytest.warns(UserWarning, match="c, line 1: the file is empty"):
        assert len(read_inline(folder)) == 3


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    clean, _ = read(tmp_path, MARKUP)
    (tmp_path / "a.txt").write_bytes(MARKUP.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_inline(tmp_path) == [clean]


def test_another_encoding_is_an_error_that_names_the_option(tmp_path):
    clean, _ = read(tmp_path, MARKUP)
    (tmp_path / "a.txt").write_bytes(MARKUP.encode("latin-1"))
    with pytest.raises(ValueError, match=r"a\.txt, line 3: the text is not utf-8.*--encoding"):
        read_inline(tmp_path)
    assert read_inline(tmp_path, encoding="latin-1") == [clean]


@pytest.mark.parametrize(
    "spoil", [lambda data: data[:-4], lambda data: data[:99], lambda data: b"<html>"]
)
def test_a_broken_archive_is_an_error(folder, tmp_path, spoil):
    path = tmp_path / "in.tar.gz"
    with tarfile.open(path, "w:gz") as archive:
        archive.add(folder, "top")
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ValueError, match="not a complete tar archive"):
        read_inline(path)


@pytest.mark.parametrize("label", ["a><script", "a b", "sentence"])
def test_a_label_that_cannot_be_a_tag_is_refused(nlp, label):
    doc = nlp("x")
    doc.ents = [Span(doc, 0, 1, label)]
    with pytest.raises(ValueError, match="cannot be a tag"):
        write_inline(doc)


def test_a_tag_name_with_combining_marks(nlp, tmp_path):
    markup = "<नाम>राम</नाम>"
    doc = read(tmp_path, markup)[0].to_doc(nlp)
    assert entities(doc) == [("राम", "नाम")] and write_inline(doc) == markup


def test_a_zip_file_is_refused_by_name(tmp_path):
    (tmp_path / "a.zip").write_bytes(b"PK\xff")
    with pytest.raises(ValueError, match="Unpack it"):
        read_inline(tmp_path / "a.zip")


def test_a_linked_folder_is_not_passed_over_in_silence(folder):
    (folder / "link").symlink_to(folder / "sub")
    with pytest.warns(UserWarning, match="link is a link to a folder"):
        read_inline(folder)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@seeds
def test_inline_tags_out_and_in(seed, nlp, tmp_path):
    rng = random.Random(seed)
    docs = [doc for doc in (random_doc(rng, nlp) for _ in range(50)) if doc.text.strip()]
    for number, doc in enumerate(docs):
        (tmp_path / f"{number:02}").write_text(write_inline(doc), encoding="utf-8")
    for doc, text in zip(docs, read_inline(tmp_path), strict=True):
        again = text.to_doc(nlp)
        assert again.text == doc.text
        assert [(e.start, e.end, e.label_) for e in again.ents] == [
            (e.start, e.end, e.label_) for e in doc.ents
        ]
