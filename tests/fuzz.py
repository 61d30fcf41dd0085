"""Feed our parsers spoiled input. Anything but a result or a ValueError is a finding.

`make fuzz` runs this for some minutes on kernels that check their memory. The tests run a little.
"""

import random
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from functools import cache
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np

from spacy_linclass import DEFAULT_TEMPLATES, ReadOptions, read_docs
from spacy_linclass.linear import model_file
from spacy_linclass.linear.limits import DENSE_LABELS
from tests.toy import CATEGORIZERS, LEARNERS, PROBE, TAGGERS, blank, examples_of, toy_docs

SAMPLES = {
    "inline": "<sentence>At <t>4 pm</t></sentence>\nin <p><q>Oak</q> Hall</p> <br>\n",
    "conll": "-DOCSTART- O\n\n# text = Ann Lee #\n1 Ann B-P\n2 Lee E-P\n3 # S-N\n\n1\tx\tO\n",
    "csv": 'Title\nid,text,label\n1,"a ""b""\nc",x\n2,d,"x,y"\n3,e,y\n4,f,"[\'x\']"\n',
    "jsonl": '{"text": "at 4", "ents": [[3, 4, "t"]], "cats": {"a": 1}}\n["b", {"label": [1]}]\n',
    "fasttext": "__label__a __label__b one\ntwo __label__a\n",
    "jsonl doccano": '{"text": "😀 Bo is", "label": [[3, 5, "P"]]}\n{"text": "b", "label": []}\n',
    "jsonl prodigy": '{"text": "a", "label": "x", "answer": "reject"}\n'
    '{"text": "a", "spans": [{"start": 0, "end": 1, "label": "P"}], "answer": "accept"}\n',
    "jsonl tokens": '{"tokens": ["Bo", "is"], "ner_tags": ["B-P", "O"]}\n',
    "jsonl numbers": '{"text": "a", "label": [0, 1, 0]}\n{"text": "b", "label": [1, 1, 0]}\n',
    "json flags": '{"text": {"0": "a", "1": "b"},\n"x": {"0": true, "1": NaN}}',
    "json pairs": '{"classes": ["P"],\n"annotations": [["Bo", {"entities": [[0, 2, "P"]]}], null]}',
    "json tasks": '[{"data": {"text": "Bo"}, "annotations": [{"result": [{"value": {"start": 0,\n'
    '"end": 2, "text": "Bo", "labels": ["P"]}}, {"value": {"choices": ["x"]}}]}]}]',
    "json minimal": '[{"text": "a", "id": 1, "x": {"choices": ["y"]}, "annotator": 1,\n'
    '"annotation_id": 1}]',
    "conll universal": "1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\t_\t_\t_\t_\t0\t_\t_\tNER=O\n"
    "2\tBo\t_\t_\t_\t_\t1\t_\t_\tSpaceAfter=No|NER=B-P\n",
    "conll layers": "1\tAnn\tB-P\tO\n2\tLee\tI-P\tB-Q\n\n1\tis\tO\tO\n",
    "conll quoted": '"s"\t"word"\t"tag"\n1-1\t"Ann"\t"B-P"\n1-2\t"\n"\t"O"\n2-1\t""""\t"O"\n',
    "csv tokens": "Sentence,Word,Tag\ns1,Ann,B-P\n,is,O\ns2,Bo,B-P\n",
    "csv flags": "text,x,y\na,1,0\nb,0,0\nc,TRUE,1\n",
    "csv lists": 'text,label\na,"[0, 2]"\nb,x#y\nc,NaN\n',
    "csv tasks": 'annotation_id,annotator,id,text,label\n1,1,1,Bo is,"[{""start"": 0, ""end"": 2, '
    '""text"": ""Bo"", ""labels"": [""P""]}]"\n',
    "jsonl teach": '{"text": "Bo is", "spans": [{"start": 0, "end": 2, "label": "P"}], "answer": '
    '"reject", "_view_id": "ner"}\n{"text": "Bo is", "options": [{"id": 1}], "accept": [1], '
    '"answer": "accept"}\n',
    "jsonl argilla": '{"text": "a", "inputs": {"x": "a"}, "annotation": ["x"], "multi_label": 1}',
    "jsonl classes": '{"id": 1, "text": "a", "annotations": [{"label": 8, "user": 1}]}\n',
    "jsonl offsets": '{"tokens": ["Ann", "Lee"], "entities": [{"span": [0, 2], "type": "P"}]}\n',
    "json page": '[{"data": {"html": "<p>Bo</p>"}, "annotations": [{"result": [{"value": {"start": '
    '"/p", "globalOffsets": {"start": 0, "end": 2}, "hypertextlabels": ["P"]}}]}]}]',
    "conll stacked": "Ann\tb-P|b-Q\nLee\ti-P\nis\to\n",
    "conll brackets": "# global.columns = ID FORM MISC\n1\tAnn\tEntity=(e1-p(e2-q)\n"
    "2\tLee\tEntity=e1)\n",
    "mail": "From a@b Thu Jan  1 10:00:00 2026\nSubject: =?utf-8?q?a?=\nFrom: a@b\n\nHi\n",
    "html": "<title>a</title><p>b &amp; <b>c</b></p>",
    "brat": "T1\tP 0 3;5 8\tAnn Lee\nT2\tP 9 11;15 17\t😀 Bo\nR1\tKnows Arg1:T1 Arg2:T2\n",
}
"""Each is named for its format, and then for its kind."""
BRAT_TEXT = "Ann\r\nLee 😀 or Bo"
SIGNS = [*"<>/[]{}+-:=#,;\"' \t\n\r\0\\0919OBI_.\xa0é\u2028", "\\ud83d", "null", "9" * 30, "NaN"]
WRONG_VALUES = [
    *(None, True, -1, 0, 1, 3, 2**31, 2**63, -(2**63), 1e38, -1e38, 1e-300, float("inf")),
    *(float("nan"), "", "x", "bias", "viterbi", "boundary", "bio", "svm", "naive_bayes"),
    *(b"", b"\xff" * 8, [], {}, [[]], [0], ["x", "x"], [1, 10], ["lower[-100:100]"]),
]


def spoiled(text, rng, signs=SIGNS):
    for _ in range(rng.randint(1, 5)):
        start = rng.randrange(len(text) + 1)
        stop, other = start + rng.choice([0, 0, 1, 1, 3, 12]), rng.randrange(len(text) + 1)
        text = (
            text[:start]
            + rng.choice([rng.choice(signs), text[other : other + 9], text[:0]])
            + text[stop:]
        )
    return text


@cache
def toy():
    nlp = blank()
    for number, word in enumerate(PROBE.split()):
        nlp.vocab.set_vector(word, np.float32([number, number % 3, 1]))
    return nlp, toy_docs(nlp, 6)


def data_file(rng):
    name = rng.choice(list(SAMPLES))
    options = ReadOptions(
        format=rng.choice([*name.split()[:1] * 2, None]),
        lines=rng.random() < 0.2,
        keep_unlabelled=name in ("mail", "html") or rng.random() < 0.2,
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / ("data.ann" if name == "brat" else "data")
        path.write_text(spoiled(SAMPLES[name], rng), "utf-8", newline="")
        path.with_suffix(".txt").write_text(BRAT_TEXT, "utf-8", newline="")
        read_docs(path, toy()[0], options, keep_tokens=rng.random() < 0.5)


def templates(rng):
    nlp, docs = toy()
    chosen = rng.sample(DEFAULT_TEMPLATES, 3)
    chosen[0] = spoiled(chosen[0], rng) if rng.random() < 0.5 else renumbered(chosen[0], rng)
    config = rng.choice(TAGGERS) | {"templates": chosen, "epochs": 1}
    exercise(nlp.create_pipe("linclass_ner", config=config).fit(docs))


def renumbered(template, rng):
    numbers = ["0", "1", "99", "100", "101", "3:7", "0:100"]
    return "".join(rng.choice(numbers) if sign.isdigit() else sign for sign in template)


@cache
def saved_models():
    nlp, docs = toy()
    few = {"templates": ["lower[-1:1]", "shape[0]+lower[1]", "line_head[0]", "label[-1]"]}
    models = [("linclass_ner", c if c["decoder"] == "boundary" else c | few) for c in TAGGERS]
    models += [(factory, {"learner": name}) for factory in CATEGORIZERS for name in LEARNERS]
    models += [(factory, {"vectors": True}) for factory in ("linclass_ner", *CATEGORIZERS)]
    files = []
    cases = [*((*each, DENSE_LABELS) for each in models), *((x, {}, 0) for x in CATEGORIZERS)]
    for factory, config, sparse_from in cases:
        with patch("spacy_linclass.textcat.categorizer.DENSE_LABELS", sparse_from):
            pipe = nlp.create_pipe(factory, config=config).fit(docs)
        pipe.set_weight("bias", pipe.outputs[0], 1)
        files += [(factory, pipe.to_bytes()), (factory, pipe.compact().to_bytes())]
    return files


def model(rng):
    factory, data = rng.choice(saved_models())
    if rng.random() < 0.1:
        data = spoiled(data, rng, [b"\0", b"\xff", b"\xc1"])
    else:  # behind a good checksum
        content = model_file.load(data)
        for _ in range(rng.randint(1, 2)):
            spoil_value(content, rng)
        data = model_file.dump(content)
    pipe = toy()[0].create_pipe(factory).from_bytes(data)
    exercise(pipe)
    pipe.update(examples_of(toy()[0], toy()[1][:2]))
    exercise(pipe.from_bytes(pipe.to_bytes()))


def spoil_value(node, rng):
    key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
    value = node[key]
    if value and isinstance(value, dict | list) and rng.random() < 0.85:
        spoil_value(value, rng)
    elif value and isinstance(value, bytes) and rng.random() < 0.7:
        at = rng.randrange(len(value))
        node[key] = value[:at] + bytes([rng.choice([0, 0x7E, 0xFE, 0xCD])]) + value[at + 1 :]
    elif rng.random() < 0.1:
        del node[key]
    else:
        node[key] = rng.choice(WRONG_VALUES)


def exercise(pipe):
    for doc in pipe.pipe(map(toy()[0].make_doc, ["", "\n", PROBE])):
        shares = [*doc.cats.values(), *(entity._.confidence for entity in doc.ents)]
        assert all(0 <= share <= 1 for share in shares), shares
        repr(pipe.explain(doc))
    repr(pipe.top_features())
    if hasattr(pipe, "confidence"):
        assert 0 <= pipe.confidence(toy()[0].make_doc(PROBE)) <= 1


@cache
def trained():
    nlp, docs = toy()
    return [nlp.create_pipe(factory).fit(docs) for factory in ("linclass_ner", "linclass_textcat")]


def texts(rng):
    given = [
        spoiled(rng.choice(["", PROBE, "1 - 2 pm " * 20]), rng) for _ in range(rng.randint(1, 4))
    ]
    for pipe in trained():
        list(pipe.pipe(map(toy()[0].make_doc, given)))
    pipe = trained()[1]
    for words in pipe.map_words(lambda words: words, given, 1):
        assert np.isfinite(pipe.estimator.raw_scores(words)).all()
        assert not len(words) or np.isfinite(pipe.estimator.confidence(words)).all()


TARGETS = (data_file, templates, model, texts)


def fuzz(target, seed):
    """Return whether the input was accepted."""
    with warnings.catch_warnings(), suppress(ValueError):
        warnings.simplefilter("ignore")
        target(random.Random(seed))
        return True
    return False


if __name__ == "__main__":
    deadline, findings = time.monotonic() + float(sys.argv[1]), set()

    def in_a_kernel(error):  # which cannot raise
        findings.add(str(error.object))
        sys.__unraisablehook__(error)

    sys.unraisablehook = in_a_kernel
    for seed in count(int(sys.argv[2]) if sys.argv[2:] else 0):
        for target in TARGETS:
            try:
                fuzz(target, seed)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (place.filename, place.lineno) not in findings:
                    findings.add((place.filename, place.lineno))
                    print(f"{target.__name__}, seed {seed}:", traceback.format_exc(-3), flush=True)
        if time.monotonic() > deadline:
            print(f"Stopped at seed {seed}, with {len(findings)} findings.")
            sys.exit(bool(findings))
