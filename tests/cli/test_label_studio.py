import json
from pathlib import Path

import pytest
import spacy

from spacy_linclass import read_docs
from spacy_linclass.data.mention import Mention
from spacy_linclass.formats.label_studio_tasks import Choices, Interface, json_array
from tests.command import rows_of, write_table
from tests.label_studio import submit, validated, values
from tests.toy import PROBE, PROBE_ENTITIES, entities, winner

TO_FILE = "--to label-studio --output tasks.json"
WITH_EMOJI = f"😀 🎻 <b> {PROBE}"


def written():
    tasks = json.loads(Path("tasks.json").read_text("utf-8"))
    return tasks, validated(tasks, Path("tasks.xml").read_text("utf-8"))


def test_entities_after_an_emoji_come_back_through_the_sdk_and_our_reader(linclass, nlp):
    linclass("train mails model")
    linclass(f"predict model {TO_FILE}", stdin=WITH_EMOJI)
    [task], _ = written()
    from label_studio_sdk.converter.utils import create_tokens_and_tags

    tagged = zip(*create_tokens_and_tags(task["data"]["text"], values(task)), strict=True)
    assert [pair for pair in tagged if pair[1] != "O"] == [
        *[("4", "B-time"), ("pm", "I-time")],
        *[("Oak", "B-place"), ("Hall", "I-place")],
    ]
    [doc] = read_docs(submit([task], "export.json"), nlp)
    assert (doc.text, entities(doc)) == (WITH_EMOJI, PROBE_ENTITIES)
    [row] = rows_of(linclass("predict model", stdin=WITH_EMOJI))
    [prediction] = task["predictions"]
    assert [x["score"] for x in prediction["result"]] == [x["confidence"] for x in row["entities"]]
    assert prediction["score"] <= row["confidence"]


def test_labels_stay_text_and_come_back(linclass, nlp):
    labels = {"golf": "$text", "opera": '<b a="1">&amp; US$5'}
    write_table("odd.csv", [(f"{x} {n}", y) for x, y in labels.items() for n in range(6)])
    linclass("train odd.csv model")
    linclass(f"predict model {TO_FILE}", stdin="golf\nopera")
    tasks, interface = written()
    options = interface.get_control("label").labels_attrs
    assert set(options) == set(labels.values())
    assert not any("$" in option.attr["value"] for option in options.values())
    assert list(map(winner, read_docs(submit(tasks, "export.json"), nlp))) == [*labels.values()]


def test_several_components(linclass, nlp, docs):
    nlp.add_pipe("linclass_ner").fit(docs)
    nlp.add_pipe("linclass_textcat", name="text").fit(docs)
    for doc in docs:
        is_arts = winner(doc) == "arts"
        doc.cats = {"indoor": float(is_arts), "seated": float(is_arts), "wet": float(not is_arts)}
    nlp.add_pipe("linclass_textcat_multilabel", name="<kind>").fit(docs)
    nlp.to_disk("model")
    linclass(f"predict model --no-lines {TO_FILE}", stdin=PROBE)
    [task], interface = written()
    assert [interface.get_control(f"label_{n}").is_multiple_choice for n in "12"] == [False, True]
    assert '<Header value="&lt;kind&gt;"' in interface.config
    [doc] = read_docs(submit([task], "export.json"), spacy.blank("en"))
    assert {label for label, share in doc.cats.items() if share} == {"arts", "indoor", "seated"}
    assert entities(doc) == PROBE_ENTITIES


def test_predictions_are_never_gold(linclass, nlp):
    linclass("train tickets.csv model")
    linclass(f"predict model tickets.csv --keep-columns {TO_FILE}")
    tasks, _ = written()
    assert tasks[0]["data"]["label"] == "science"
    assert "label" in linclass("train tasks.json other", fails=True).err
    done = json.loads(Path(submit(tasks[:2], "export.json")).read_text())
    Path("export.json").write_text(json.dumps(done + tasks[2:]))
    with pytest.warns(UserWarning, match="label"):
        assert len(list(read_docs("export.json", nlp))) == 2


def test_without_a_file_the_config_goes_to_standard_error(linclass):
    linclass("train tickets.csv model")
    result = linclass("predict model --to label-studio --threshold 1", stdin="golf")
    [task] = json.loads(result.out)
    validated([task], result.err[result.err.index("<View>") :])
    assert values(task) == [] and not list(Path().glob("*.xml"))


def test_only_an_unedited_config_is_replaced(linclass):
    linclass("train tickets.csv model")
    linclass("train mails tagger")
    linclass(f"predict model tickets.csv {TO_FILE}")
    linclass(f"predict tagger mails {TO_FILE}")
    config, tasks = Path("tasks.xml").read_text(), Path("tasks.json").read_text()
    assert "<Labels" in config
    for edited in (config.replace('"time"', '"time" hotkey="t"'), config + "<!-- -->", "<View/>"):
        Path("tasks.xml").write_text(edited)
        assert "has been edited" in linclass(f"predict model mails {TO_FILE}", fails=True).err
        assert (Path("tasks.xml").read_text(), Path("tasks.json").read_text()) == (edited, tasks)
    assert "is the input" in linclass(f"predict model tasks.xml {TO_FILE}", fails=True).err
    assert ".json" in linclass("predict model mails --to label-studio -o a.xml", fails=True).err


def test_a_label_that_xml_cannot_hold():
    with pytest.raises(ValueError, match="XML cannot hold"):
        Interface([Choices("", ["a\x07"], True)], []).config()


def test_the_array_is_streamed():
    task = Interface([], ["x"]).task({"text": "ab"}, [], {Mention(0, 1, "x"): None})
    batches = iter([[task], [], [task, task]])
    pieces = json_array(batches)
    head = next(pieces) + next(pieces)
    assert next(batches) == []
    assert json.loads(head + "".join(pieces)) == [task] * 3
    assert json.loads("".join(json_array([]))) == []
