import json

import pytest

from spacy_linclass import read_docs, review
from spacy_linclass.cli.outputs import LABEL_STUDIO, check_output, write_tasks
from spacy_linclass.display.review.label_studio import review_tasks
from tests.label_studio import submit, validated, values
from tests.toy import PROBE, PROBE_ENTITIES, ROOT, entities, winner

PLANTED = {"15", "33", "54", "74", "156", "248"}
"""The ids of the wrong labels in examples/support.csv."""


def tasks_of(result, which, nlp):
    pieces, config = review_tasks(result, which, nlp)
    tasks = json.loads("".join(pieces))
    return tasks, validated(tasks, config)


@pytest.fixture
def both(nlp, docs):
    nlp.add_pipe("linclass_ner").fit(docs)
    nlp.add_pipe("linclass_textcat").fit(docs)
    return nlp


def labelled(nlp, start, end, label, cats):
    doc = nlp.make_doc(PROBE)
    doc.ents, doc.cats = [doc.char_span(start, end, label)], cats
    return doc


def test_the_planted_slips_come_first_and_their_gold_is_not_read_back(nlp, tmp_path):
    result = review(nlp, read_docs(data := ROOT / "examples/support.csv", nlp))
    assert result.findings[0].scores.overall["f"] > 0.9
    tasks, _ = tasks_of(result, None, nlp)
    assert {task["data"]["id"] for task in tasks[:6]} == PLANTED
    [task] = (task for task in tasks if task["data"]["id"] == "74")
    assert (task["data"]["present_gold"], values(task)) == ("billing", [{"choices": ["account"]}])
    for _ in range(2):  # our own files may be replaced
        check_output(output := tmp_path / "tasks.json", data, form=LABEL_STUDIO)
        write_tasks(*review_tasks(result, "suspects", nlp), output)
    with pytest.raises(ValueError, match="label"):
        list(read_docs(output, nlp))
    [doc] = read_docs(submit([task], tmp_path / "export.json"), nlp)
    assert winner(doc) == "account"


@pytest.mark.parametrize("which", ["suspects", "conflicts"])
def test_a_document_is_one_task_with_all_the_answers(both, which, tmp_path):
    at = PROBE.index("4 pm")
    docs = [
        labelled(both, at, at + 4, "hour", {"sport": 1.0, "arts": 0.0}),
        labelled(both, at, at + 4, "time", {"sport": 0.0, "arts": 1.0}),
    ]
    tasks, interface = tasks_of(review(both, docs), which, both)
    assert sorted(x["data"]["present_gold"] for x in tasks) == [
        "arts\ntime: 4 pm",
        "sport\nhour: 4 pm",
    ]
    suspicions = [task["data"]["suspicion_score"] for task in tasks]
    assert suspicions[0] > suspicions[1]
    assert set(interface.get_control("entities").labels) == {"hour", "place", "time"}
    if which == "conflicts":
        assert '"4 pm": hour (1); time (1)' in tasks[0]["data"]["conflicts"]
    read = read_docs(submit(tasks, tmp_path / "export.json"), both)
    assert [(winner(doc), entities(doc)) for doc in read] == [("arts", PROBE_ENTITIES)] * 2


def test_several_labels(nlp, docs):
    for doc in docs:
        doc.cats["seated"] = doc.cats["arts"]
    nlp.add_pipe("linclass_textcat_multilabel").fit(docs)
    doc = nlp.make_doc(PROBE)
    doc.cats = {"arts": 0.0, "seated": 0.0, "sport": 1.0}
    [task], interface = tasks_of(review(nlp, [doc]), "suspects", nlp)
    assert interface.get_control("label").is_multiple_choice
    assert [sorted(value["choices"]) for value in values(task)] == [["arts", "seated"]]


def test_next_offers_labels_that_were_never_guessed(both):
    result = review(both, [both.make_doc("opera")])
    [task], interface = tasks_of(result, "next", both)
    assert values(task) == [{"choices": ["arts"]}]
    assert interface.get_control("entities").labels == ["place", "time"]
    with pytest.raises(ValueError, match="has no suspects"):
        review_tasks(result, "suspects", both)
