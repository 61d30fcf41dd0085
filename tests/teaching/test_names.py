from pathlib import Path

import pytest
import spacy

from spacy_linclass.teaching.catalog import get_teacher
from spacy_linclass.teaching.names import NamesTeacher
from tests.teaching.school import meta, write_table
from tests.teaching.shop import PRODUCTS, STAFF, mails, write_marked
from tests.toy import entities


@pytest.fixture
def marked(nlp, tmp_path):
    def marked(names, text, fields=None):
        write_table(tmp_path / "names.csv", names.items(), header=("name", "label"))
        [doc] = NamesTeacher(tmp_path / "names.csv", fields).own_answers([nlp.make_doc(text)])
        return entities(doc)

    return marked


def test_the_longest_name_wins(marked):
    names = {"New York": "city", "York Times Square": "place", "York": "town"}
    assert marked(names, "New York Times Square, New York and York, not Yorkshire") == [
        ("York Times Square", "place"),
        ("New York", "city"),
        ("York", "town"),
    ]


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("iPhone", "iphone"),
        ("aspirin", "Aspirin"),
        ("COPENHAGEN", "Copenhagen"),
        ("Galaxy S24", "galaxy s24"),
        ("Oak Hall", "Oak\n  Hall"),
        ("Oak Hall", "Oak\u00a0Hall"),
        ("Levi's", "Levi\u2019s"),
        ("Cafe\u0301 X-1.5", "Café X-1.5"),
    ],
)
def test_a_name_is_found_as_people_write_it(marked, name, spelling):
    found = marked({name: "x", "Bodan": "y"}, f"Bodan has {spelling} now")
    assert found == [("Bodan", "y"), (spelling, "x")]


def test_a_word_is_no_name_in_texts_that_heed_case(marked):
    names = {"Apple": "firm", "IT": "team", "Target": "firm"}
    found = marked(names, "It is an apple for Apple, and the target of IT")
    assert found == [("Apple", "firm"), ("IT", "team")]
    assert marked(names, "apple sued target") == [("apple", "firm"), ("target", "firm")]


def test_case_tells_two_entries_apart_and_fields_pick_among_them(marked):
    names = {"Apple": "firm", "apple": "fruit", "pear": "fruit"}
    assert marked(names, "apple, Apple") == [("apple", "fruit"), ("Apple", "firm")]
    assert marked(names, "Apple, pear", ["firm"]) == [("Apple", "firm")]


def test_a_name_with_two_labels_is_not_marked(nlp, tmp_path):
    (tmp_path / "names.csv").write_text("name,label\nParis,city\nParis,person\nRome,city\n")
    with pytest.warns(UserWarning, match="several labels to Paris"):
        teacher = get_teacher(tmp_path / "names.csv")
    assert entities(*teacher.own_answers([nlp.make_doc("Paris or Rome")])) == [("Rome", "city")]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("a.csv", "text,label\nOak Hall,place\nBodan,product\n"),
        ("a.csv", "\ufeffName;Type\r\nOak Hall;place\r\nBodan;product\r\n"),
        ("a.csv", "description,name,category\nA big one,Oak Hall,place\nIt rolls,Bodan,product\n"),
        ("a.tsv", "product\tlabel\nOak Hall\tplace\nBodan\tproduct\n"),
        (
            "a.jsonl",
            '{"label":"place","pattern":"Oak Hall"}\n{"label":"product","pattern":"Bodan"}',
        ),
    ],
)
def test_tables_as_people_save_them(nlp, tmp_path, file, content):
    (tmp_path / file).write_text(content, "utf-8")
    [doc] = get_teacher(tmp_path / file).own_answers([nlp.make_doc("A Bodan in Oak Hall")])
    assert entities(doc) == [("Bodan", "product"), ("Oak Hall", "place")]


@pytest.fixture
def shop(linclass):
    Path("pool.txt").write_text("\n".join(text for text, _ in mails()))
    write_table("products.csv", [(x, "product") for x in PRODUCTS[:30]], header=("name", "label"))
    return linclass


def n_unlisted_found(model):
    nlp = spacy.load(model)
    assert not any(nlp(f"Please ask {name} about my order.").ents for name in STAFF)
    return sum(entities(nlp(f"Is the {x} in stock?")) == [(x, "product")] for x in PRODUCTS[30:])


@pytest.mark.slow
def test_the_student_finds_names_that_the_table_lacks(shop):
    said = shop("train pool.txt model --teacher products.csv")
    assert "precision cannot be measured" in said.err and "F1" not in said.out
    assert n_unlisted_found("model") >= 24
    assert meta("model")["linclass_teachers"]["linclass_ner"]["teacher"] == "products.csv"


@pytest.mark.slow
def test_fully_marked_texts_beside_the_table_give_scores(shop):
    write_marked("few.jsonl", mails(20, seed=3))
    said = shop("train few.jsonl model --teacher products.csv --unlabelled pool.txt")
    assert "Its teacher, products.csv" in said.out and n_unlisted_found("model") >= 24


@pytest.mark.parametrize(
    ("content", "more", "cause"),
    [
        (None, "", "names.csv"),
        ("name\nBodan\nKilon\n", "", "the columns `name` and `label`"),
        ("name,label\nZeppelin,product\n", "", "No text has any name of names.csv"),
        ("name,label\nMonday,day\n", "--fields product", "no name with one of --fields"),
    ],
)
def test_what_is_refused(shop, content, more, cause):
    if content:
        Path("names.csv").write_text(content)
    assert cause in shop(f"train pool.txt model --teacher names.csv {more}", fails=True).err
