import pytest
import spacy

from tests.toy import blank, entities, spacy_train, tagged

NAME = "linclass_ner"


def column(tagger, doc):
    return " ".join(row[0].split("=")[1] if row else "-" for row in tagger.features(doc))


@pytest.fixture
def listed(nlp, tmp_path):
    path = tmp_path / "towns.txt"
    path.write_bytes("\ufeffNew York\r\n\r\n new york city \r\nYork\r\nSt. Ives\r\nMalmö".encode())
    config = {"word_lists": {"towns": str(path)}, "templates": ["list.towns[0]"]}
    return nlp.add_pipe(NAME, config=config), path


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("in NEW\nYork City", "- begin - inside inside"),
        ("new new york york", "- begin inside begin"),
        ("St. Ives, malmö, St", "begin inside inside - begin - -"),
        ("", ""),
    ],
)
def test_the_longest_phrase_wins_whatever_its_case_and_line_breaks(nlp, listed, text, expected):
    assert column(listed[0], nlp.make_doc(text)) == expected


@pytest.mark.parametrize("route", ["fit", "spacy train"])
def test_a_list_finds_unseen_names_and_travels_in_the_model(nlp, listed, route, tmp_path):
    tagger, path = listed
    docs = [tagged(nlp, "to <town>York</town> or Ann")] * 10
    if route == "fit":
        tagger.fit(docs)
    else:
        nlp = spacy_train(tmp_path / "run", nlp.config, docs)
    nlp.to_disk(tmp_path / "model")
    path.unlink()
    loaded = spacy.load(tmp_path / "model")
    assert [entities(doc) for doc in loaded.pipe(["Malmö", "St.", "Ives"])] == [
        [("Malmö", "town")],
        [],
        [],
    ]
    loaded.get_pipe(NAME).fit(docs)
    assert entities(loaded("Malmö")) == [("Malmö", "town")]


def test_a_fresh_fit_reads_the_list_again(nlp, listed):
    tagger, path = listed
    docs = [tagged(nlp, "to <town>York</town> or Ann")] * 10
    tagger.fit(docs)
    path.write_text("York\nBath")
    assert not nlp("Bath").ents and tagger.fit(docs)(nlp.make_doc("Bath")).ents


def test_a_table_from_lookups_travels_in_the_model(nlp):
    nlp.vocab.lookups.add_table("clusters", {"York": 5, "bath": 5, "Ann": 6, "or": None})
    tagger = nlp.add_pipe(NAME, config={"templates": ["table.clusters[0]"]})
    assert column(tagger, nlp.make_doc("York york Bath or")) == "5 - 5 -"
    other = blank()
    other.add_pipe(NAME).from_bytes(tagger.fit([tagged(nlp, "<t>York</t> or Ann")] * 10).to_bytes())
    assert entities(other("Ann or Bath")) == [("Bath", "t")]


def test_what_is_missing_is_named(nlp, docs, listed):
    with pytest.raises(ValueError, match=r'"word_lists": \{"names"'):
        nlp.create_pipe(NAME, config={"templates": ["list.names[0]"]})
    with pytest.raises(ValueError, match="no table 'clusters'"):
        nlp.create_pipe(NAME, config={"templates": ["table.clusters[0]"]}).fit(docs)
    tagger, path = listed
    path.write_bytes("a\nMalmö".encode("latin-1"))
    with pytest.raises(ValueError, match=r"towns\.txt, line 2: .*Save it as UTF-8"):
        tagger.fit(docs)
    path.write_text(" \n")
    with pytest.raises(ValueError, match="is empty"):
        tagger.fit(docs)
    path.unlink()
    with pytest.raises(FileNotFoundError, match=r"towns\.txt"):
        tagger.fit(docs)


def test_a_list_that_no_template_reads_gets_a_warning(nlp, docs, tmp_path):
    (file := tmp_path / "list.txt").write_text("Oak Hall")
    lists = dict.fromkeys(["rooms", "names"], str(file))
    config = {"word_lists": lists, "templates": ["lower[0]+list.rooms[1]"]}
    tagger = nlp.add_pipe("linclass_ner", config=config)
    with pytest.warns(UserWarning, match=r"'names' in `word_lists` is ignored.*list.names") as said:
        tagger.fit(docs)
    assert len(said) == 1
