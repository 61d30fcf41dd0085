import json
import logging
from pathlib import Path

import pytest
import spacy

import spacy_linclass
from spacy_linclass import ReadOptions, train
from tests.command import table_of, write_table
from tests.toy import blank, noisy_docs


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("tickets.csv m", {}),
        (
            "tickets.csv m --seed 3 --tune --precision 0.7",
            {"seed": 3, "tune": True, "precision": 0.7},
        ),
        ("mails m --decoder viterbi", {"config": {"decoder": "viterbi"}}),
        (
            "mails m --fields time --dev-share 0",
            {"options": ReadOptions(fields=["time"]), "dev_share": 0},
        ),
    ],
)
def test_it_does_and_says_what_the_command_does(linclass, caplog, flags, keywords):
    printed = linclass(f"train {flags}")
    by_command = spacy.load("m").pipeline[0][1].to_bytes()
    Path("m").rename("earlier")
    caplog.clear()
    with caplog.at_level(logging.INFO, "spacy_linclass"):
        result = train(flags.split()[0], "m", **keywords)
    assert f"{result}\n" == printed.out
    assert caplog.messages == printed.err.splitlines() != []
    assert spacy.load("m").pipeline[0][1].to_bytes() == by_command


def test_without_an_output_nothing_is_saved_or_printed(linclass, capsys):
    before = sorted(Path().iterdir())
    result = train([Path("tickets.csv"), "mails"], config={"decoder": "viterbi"})
    assert sorted(Path().iterdir()) == before and capsys.readouterr() == ("", "")
    assert result.components == result.nlp.pipe_names == ["linclass_ner", "linclass_textcat"]
    assert list(result.scores) == list(result.training_scores) == ["ents", "linclass_textcat"]
    assert result.nlp.get_pipe_config("linclass_ner")["objective"] == "sequence"


def test_resuming_gives_the_earlier_scores(linclass):
    first = train("tickets.csv", "m", dev_share=0.2)
    again = train("tickets.csv", "m", resume=True)
    assert first.scores_before == {} and again.scores_before == first.scores != {}
    with pytest.raises(ValueError, match="needs a model to go on from"):
        train("tickets.csv", resume=True)


def test_small_data_is_cross_validated_and_trained_on_whole(linclass):
    result = train("tickets.csv")
    [scores], [on_training] = result.scores.values(), result.training_scores.values()
    assert (result.folds, scores.n_docs, on_training.n_trained_on) == (5, 60, 60)
    assert f"{100 * scores.overall['f']:.1f} in 5-fold cross-validation" in str(result)
    [alone] = json.loads(linclass("evaluate tickets.csv --folds 5 --json").out).values()
    assert scores.to_dict() == alone


@pytest.mark.parametrize("limit", ["FEW_DOCS", "FEW_TOKENS"])
def test_larger_data_gets_a_dev_part(linclass, monkeypatch, limit):
    monkeypatch.setattr(f"spacy_linclass.data.splits.{limit}", 60)
    result = train("tickets.csv")
    assert (result.folds, result.scores["linclass_textcat"].n_docs) == (0, 11)


@pytest.mark.parametrize(
    ("config", "reads_strings"),
    [({}, True), ({"learner": "naive_bayes"}, False), ({"attribute": "norm"}, False)],
)
def test_training_from_strings_gives_the_model_of_training_from_docs(
    tmp_path, config, reads_strings
):
    nlp, path = blank(), tmp_path / "rows.csv"
    write_table(
        path, [(f"{x} Né{i}\n ok", y) for i, (x, y) in enumerate(table_of(noisy_docs(nlp, 300)))]
    )
    result = spacy_linclass.train(path, dev_share=0, config=config)
    docs = spacy_linclass.read_docs(path, nlp)
    spacy_linclass.add_components(nlp, docs, config=config)
    spacy_linclass.fit_pipeline(nlp, docs)
    assert result.nlp.pipeline[0][1].to_bytes() == nlp.pipeline[0][1].to_bytes()
    assert ("299" not in result.nlp.vocab) is reads_strings
