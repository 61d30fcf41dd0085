"""Write the announcements as train, dev and test files for spaCy."""

import argparse
from pathlib import Path

import srsly
from spacy.tokens import DocBin
from wasabi import msg

from scripts.seminars import in_folds, load_corpus
from spacy_linclass import blank_pipeline

SPLITS = {"train": (2, 3, 4), "dev": (1,), "test": (0,)}


def convert(output: Path, corpus_path: str) -> None:
    corpus = load_corpus(corpus_path)
    docs = corpus.docs_with_boards(blank_pipeline())
    output.mkdir(parents=True, exist_ok=True)
    for split, folds in SPLITS.items():
        part = DocBin(docs=in_folds(docs, *folds), store_user_data=True)
        part.to_disk(output / f"{split}.spacy")
        msg.good(f"{split}: {len(part)} announcements")
    source = {"title": corpus.title, "notice": corpus.notice, "is_cmu": corpus.is_cmu}
    srsly.write_json(output / "source.json", source)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--corpus", default="", help="a folder or .tar.gz of announcements")
    arguments = parser.parse_args()
    convert(arguments.output, arguments.corpus)
