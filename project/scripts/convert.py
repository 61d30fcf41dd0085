"""Write the announcements as train, dev and test files for spaCy."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import srsly
from spacy.tokens import DocBin
from wasabi import msg

from scripts.restyle import restyled
from scripts.seminars import MODEL_WRITTEN, in_folds, load_corpus
from spacy_linclass import blank_pipeline, read_docs

SPLITS = {"train": (2, 3, 4), "dev": (1,), "test": (0,)}


def convert(output: Path, corpus_path: str) -> None:
    corpus = load_corpus(corpus_path)
    nlp = blank_pipeline()
    docs = corpus.docs_with_boards(nlp)
    parts = {split: in_folds(docs, *folds) for split, folds in SPLITS.items()}
    # Only training text is restyled or invented, so the corpus's own figures stay its own.
    in_other_styles = replace(corpus, announcements=list(map(restyled, corpus.announcements)))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # each was given for the originals
        parts["train"] = in_folds(in_other_styles.docs_with_boards(nlp), *SPLITS["train"])
    invented = read_docs(MODEL_WRITTEN / "train", nlp)
    msg.info(f"Training also takes {len(invented)} model-written announcements.")
    parts["train"] += invented
    parts["other-styles"] = read_docs(MODEL_WRITTEN / "dev", nlp)

    output.mkdir(parents=True, exist_ok=True)
    for name, part in parts.items():
        DocBin(docs=part, store_user_data=True).to_disk(output / f"{name}.spacy")
        msg.good(f"{name}: {len(part)} announcements")
    source = {"title": corpus.title, "notice": corpus.notice, "is_cmu": corpus.is_cmu}
    srsly.write_json(output / "source.json", source)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--corpus", default="", help="a folder or .tar.gz of announcements")
    arguments = parser.parse_args()
    convert(arguments.output, arguments.corpus)
