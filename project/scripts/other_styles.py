"""Score the tagger on model-written announcements in styles that it was not trained on."""

import argparse
from pathlib import Path

import spacy
import srsly
from wasabi import msg

from spacy_linclass import evaluate, read_docs


def score(model: Path, data: Path, output: Path) -> None:
    nlp = spacy.load(model)
    scores = evaluate(nlp, read_docs(data, nlp))["ents"]
    msg.divider(f"{scores.n_docs} model-written, model-labelled announcements in other styles")
    print(scores)
    srsly.write_json(output, scores.to_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "data", "output"):
        parser.add_argument(name, type=Path)
    score(**vars(parser.parse_args()))
