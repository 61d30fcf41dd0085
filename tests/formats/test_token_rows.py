import re
import time
from pathlib import Path

import pytest

from spacy_linclass import ReadOptions
from spacy_linclass.formats.catalog import detect
from spacy_linclass.formats.options import Request
from spacy_linclass.formats.source import Source
from tests.formats.test_reading import jsonl, labelled, read
from tests.toy import entities

__all__ = ["read"]

FOR_TEXTS = Request(ReadOptions(), needs_labels=False)
TWO = [("Ada Lee flew", [("Ada Lee", "PER")]), ("in Oslo", [("Oslo", "LOC")])]


def found(docs):
    return [(doc.text, entities(doc)) for doc in docs]


def conllu(*rows):
    """Of rows that give the id, the form and the last column."""
    cells = (row.split() for row in rows)
    return "".join(f"{i}\t{form}\t_\tX\tS\t_\t0\tdep\t_\t{misc}\n" for i, form, misc in cells)


def unlabelled(path, nlp):
    source = Source(Path(path), "utf-8", nlp.vocab)
    return [record.text for record in detect(source, FOR_TEXTS).read(source)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Ada PER-B\nLee PER-I\nflew O\n\nin O\nOslo LOC-B\n"),
        ("a.txt", "Ada PER_B\nLee PER_E\nflew O\n\nin O\nOslo LOC_S\n"),
        ("a.txt", "Ada,B-PER\nLee,I-PER\nflew,O\n\nin,O\nOslo,B-LOC\n"),
        ("a.csv", "Ada,B-PER\nLee,I-PER\nflew,O\n,\nin,O\nOslo,B-LOC\n"),
        ("a.csv", "text;label\nAda;B-PER\nLee;I-PER\nflew;O\n\nin;O\nOslo;B-LOC\n"),
        ("a.csv", "word,tag\nAda,PER\nLee,PER\nflew,O\n\nin,O\nOslo,LOC\n"),
        ("a.csv", "7,Ada,B-PER\n7,Lee,I-PER\n7,flew,O\n8,in,O\n8,Oslo,B-LOC\n"),
        ("a.tsv", "1\tAda\tB-PER\n2\tLee\tI-PER\n3\tflew\tO\n1\tin\tO\n2\tOslo\tB-LOC\n"),
        ("a.tsv", "TOKEN\tNE\nAda\tB-PER\nLee\tI-PER\nflew\tO\n\nin\tO\nOslo\tB-LOC\n"),
        (
            "a.csv",
            ",labels,words,sentence_id\n0,B-PER,Ada,0\n1,I-PER,Lee,0\n2,O,flew,0\n3,O,in,1\n"
            "4,B-LOC,Oslo,1\n",
        ),
        ("a", "Ada B-NP B-PER\nLee I-NP I-PER\nflew B-VP O\n\nin B-PP O\nOslo B-NP B-LOC\n"),
        ("a", "Ada B-PER B-NP\nLee I-PER I-NP\nflew O B-VP\n\nin O B-PP\nOslo B-LOC B-NP\n"),
        ("a.bio", "B-PER\tAda\nI-PER\tLee\nO\tflew\n\nO\tin\nB-LOC\tOslo\n"),
        (
            "a.csv",
            "Tag,Word,Sentence #\nB-PER,Ada,S1\n,,\nI-PER,Lee,\nO,flew,\nO,in,S2\nB-LOC,Oslo,",
        ),
        ("a.csv", "# one\n1,Ada,B-PER\n2,Lee,I-PER\n3,flew,O\n\n# two\n1,in,O\n2,Oslo,B-LOC\n"),
        ("a", "Ada B-PER O\nLee I-PER O\nflew O O\n\nin O O\nOslo B-LOC O\n"),
        ("a", "Ada B-PER Q72\nLee I-PER Q72\nflew O\n\nin O\nOslo B-LOC Q585\n"),
        (
            "a.conllu",
            conllu("1 Ada NE=B-PER", "2 Lee NE=I-PER", "3 flew _", "3.1 flew CopyOf=3")
            + "\n"
            + conllu("1 in Gloss=B", "2 Oslo Gloss=town|NE=U-LOC"),
        ),
        (
            "a.txt",
            conllu("1 Ada B-PER", "2 Lee I-PER", "3 flew _")
            + "\n"
            + conllu("1 in O", "2 Oslo B-LOC"),
        ),
    ],
)
def test_rows_of_tokens_read_alike(read, nlp, tmp_path, name, content):
    assert found(read(name, content)) == TWO and read.problems == []
    assert unlabelled(tmp_path / name, nlp) == [text for text, _ in TWO]


def test_rows_in_which_nothing_ends_a_sentence(read):
    assert len(read("a.csv", "pos,word,tag\n" + "NNP,Ada,B-PER\nVBD,sang,O\n" * 300)) == 1
    assert "so all is one document" in read.problems[0]


def test_a_multiword_token_stays_whole_unless_an_entity_parts_it(read):
    rows = ["1 Museo n=B-ORG", "2-3 del _", "2 de n=I-ORG", "3 el n=I-ORG"]
    rows += ["4 Prado SpaceAfter=No|n=I-ORG", "5 , n=O", "6-7 al _", "6 a n=O", "7 el n=B-LOC"]
    [doc] = read("a.conllu", conllu(*rows, "8 Cairo n=I-LOC"))
    assert doc.text == "Museo del Prado, a el Cairo" and read.problems == []
    assert entities(doc) == [("Museo del Prado", "ORG"), ("el Cairo", "LOC")]


def test_a_treebank_without_entities_is_only_for_prediction(read, nlp, tmp_path):
    with pytest.raises(ValueError, match="no column holds mostly tags"):
        read("a.conllu", conllu("1 Hi SpaceAfter=No", "2 ! _"))
    assert unlabelled(tmp_path / "a.conllu", nlp) == ["Hi!"]


@pytest.mark.parametrize(
    ("content", "first", "second"),
    [
        ("word coarse_tag fine_tag\nAda B-PER B-name\nflew O O\n", "2", "3"),
        (conllu("1 Ada a=B-PER|b=B-name", "2 flew _"), "a", "b"),
    ],
)
def test_layers_that_are_alike_need_the_flag(read, content, first, second):
    with pytest.raises(
        ValueError, match=f"--label-column '?{first}.* or --label-column '?{second}"
    ):
        read("a.txt", content)
    assert entities(read("a.txt", content, label_column=first)[0]) == [("Ada", "PER")]
    assert entities(read("a.txt", content, label_column=second)[0]) == [("Ada", "name")]


def test_a_sparse_inner_layer_gives_way_with_a_warning(read):
    [doc] = read("a", "Oslo B-ORG B-LOC\nTech I-ORG O\nin O O\nOslo B-LOC O\n")
    assert entities(doc) == [("Oslo Tech", "ORG"), ("Oslo", "LOC")]
    assert "--label-column 3" in read.problems[0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Head B-Job Title\nbaker I-Job Title\nwanted O\n", [("Head baker", "Job Title")]),
        ("Jackie O B-PER\nsang O\nit O\n", [("Jackie O", "PER")]),
        ("in IN O\nNew York NNP B-Big City\n", [("New York", "Big City")]),
        ("in O\nOslo LOC\nor O\nNew York LOC\n", [("Oslo", "LOC"), ("New York", "LOC")]),
        ("# a comment\n# B-TAG\nwins O\n", [("#", "TAG")]),
        ("# newdoc\n#job B-Job Title\nis O\n", [("#job", "Job Title")]),
        (
            "Oslo L\nis O\nmail E-MAIL\nto O\nAda P\n",
            [("Oslo", "L"), ("mail", "E-MAIL"), ("Ada", "P")],
        ),
        ("New B\nYork E\nor O\nOslo S\n", [("New York", "ENTITY"), ("Oslo", "ENTITY")]),
    ],
)
def test_tokens_and_labels_that_look_like_something_else(read, content, expected):
    assert list(map(entities, read("a.conll", content))) == [expected] and read.problems == []


def test_a_space_that_could_be_in_either_column_is_refused(read):
    with pytest.raises(ValueError, match=r"line 2: .* Part the columns with tabs"):
        read("a.conll", "a O\nbaker Job Title\nwanted O\n")


@pytest.mark.parametrize(
    "lines",
    [
        ["My E-mail bounced"],
        ["My E-mail bounced", "Your E-mail came", "The U-turn failed"],
        ["The B-52 flew", "Plan B failed"],
        ["Type O blood is rare", "Hello there", "Where is it"],
    ],
)
def test_prose_is_not_columns(read, nlp, tmp_path, lines):
    with pytest.raises(ValueError, match="no labels in a format that is recognised"):
        read("a.txt", "\n".join(lines))
    assert unlabelled(tmp_path / "a.txt", nlp) == ["\n".join(lines)]


@pytest.mark.parametrize(
    ("name", "header", "options"),
    [("a.tsv", "text\tlabel\n", {}), ("a.txt", "", {"text_column": 1, "label_column": 2})],
)
def test_texts_whose_labels_look_like_tags(read, name, header, options):
    rows = [("Sell to firms", "B-2-B"), ("Hello there", "O"), ("Our ads", "I-marketing")]
    content = header + "".join(f"{text}\t{label}\n" for text, label in rows)
    assert labelled(read(name, content, **options)) == rows


def test_single_words_under_the_header_of_a_table_of_texts(read):
    rows = [("parcel", "E-commerce"), ("hello", "O"), ("basket", "E-commerce")]
    assert labelled(read("a.tsv", "text\tlabel\n" + "\n".join(map("\t".join, rows)))) == rows


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["word ", "O ", "word, ", "B-x ", "1;"])
def test_a_long_line_is_recognised_in_linear_time(nlp, tmp_path, unit):
    def seconds(n_words):
        (tmp_path / "a.txt").write_text(unit * n_words)
        start = time.process_time()
        assert detect(Source(tmp_path / "a.txt", "utf-8", nlp.vocab), FOR_TEXTS).format == "text"
        return time.process_time() - start

    # Ten times the words would take a hundred times as long.
    assert seconds(190_000) < 30 * seconds(19_000) + 1


@pytest.mark.parametrize(
    "tags",
    [
        "PER PER _ _ LOC",
        "PER PER o o LOC",
        "PER PER 0 0 LOC",
        "b-PER i-PER O O b-LOC",
        "b-PER i-PER o o b-LOC",
    ],
)
def test_no_other_spelling_of_a_tag_becomes_a_label(read, tags):
    tags = tags.split()
    columns = "Ada {}\nLee {}\nflew {}\n\nin {}\nOslo {}\n".format(*tags)
    rows = jsonl(
        {"tokens": ["Ada", "Lee", "flew"], "tags": tags[:3]},
        {"tokens": ["in", "Oslo"], "tags": tags[3:]},
    )
    assert found(read("a.conll", columns, label_column=2)) == TWO and not read.problems
    assert found(read("a.jsonl", rows)) == TWO and not read.problems


def test_a_dash_among_bare_labels_is_a_missing_tag(read):
    [doc] = read("a.conll", "Ada PER\nsaw -\nit O\n")
    assert [token.ent_iob_ for token in doc] == ["B", "", "O"]
    assert "'-' is not a tag" in read.problems[0]


def test_a_column_of_tags_by_number_is_refused(read):
    with pytest.raises(ValueError, match="the tags are numbers"):
        read("a.conll", "Ada 1\nLee 2\nflew 0\n", label_column=2)


@pytest.mark.parametrize(
    "options",
    [{}, {"text_column": 3, "label_column": 4}, {"format": "conll", "label_column": 4}],
)
def test_webanno_tsv_is_refused_whatever_the_flags(read, options):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Name|value\n\n\n#Text=Ada Lee flew\n"
        "1-1\t0-3\tAda\tPER[1]\t\n1-2\t4-7\tLee\tPER[1]\t\n1-3\t8-12\tflew\t_\t\n"
    )
    with pytest.raises(ValueError, match=r"is WebAnno TSV.*CoNLL 2002"):
        read("a.tsv", content, **options)


def test_a_stray_line_does_not_make_the_numbers_tokens(read):
    rows = "1\tAda\tB-PER\n2\tLee\tI-PER\n3\tflew\tO\n\n1\tin\tO\n2\tOslo\tB-LOC\n"
    assert found(read("a.conll", f"```\n{rows}```\n")) == TWO
    assert "the line has no token" in read.problems[0]


def test_a_comment_that_looks_like_a_token_is_reported(read):
    rows = "1\tAda\tB-PER\n2\tLee\tI-PER\n3\tflew\tO\n{}\n\n1\tin\tO\n2\tOslo\tB-LOC\n"
    for comment in ("# checked by O", "# seen\ttwice\tnow"):
        assert found(read("a.conll", rows.format(comment))) == TWO and read.problems == []
    assert found(read("a.conll", rows.format("#REF!\tthere\tO"))) == TWO
    assert len(read.problems) == 1 and "line 4: the # makes the line a comment" in read.problems[0]


def test_an_empty_file_is_called_empty(read):
    with pytest.raises(ValueError, match=r"a\.conll is empty"):
        read("a.conll", "\n\n")


def test_a_title_or_a_quoted_comment_is_no_sentence(read):
    rows = "1\tAda\tB-PER\n2\tLee\tI-PER\n3\tflew\tO\n\n1\tin\tO\n2\tOslo\tB-LOC\n"
    assert found(read("a.tsv", f"Our\treport\n\n{rows}")) == TWO
    quoted = re.sub(r"[^\t\n]+", r'"\g<0>"', f"#\tsource one\n{rows}")
    assert found(read("a.tsv", quoted)) == TWO and read.problems == []
