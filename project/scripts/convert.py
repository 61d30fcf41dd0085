"""Write the announcements as train, dev and test files for spaCy."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from wasabi import msg

from scripts.rename import renamed
from scripts.restyle import restyled
from scripts.seminars import MODEL_WRITTEN, in_folds, load_corpus
from spacy_linclass import TaggedText, blank_pipeline, read_docs, read_inline

SPLITS = {"train": (2, 3, 4), "dev": (1,), "test": (0,)}
DETAILS = "date", "title"
"""The corpus marks neither. So they stand in a span group, with a tagger of their own, and a Doc
without that group teaches nothing about them."""


def with_details_apart(text: TaggedText, nlp: Language) -> Doc:
    four, two = (
        replace(text, mentions=tuple(x for x in text.mentions if (x.label in DETAILS) is apart))
        for apart in (False, True)
    )
    doc = four.to_doc(nlp)
    details = two.to_doc(nlp).ents
    doc.spans["details"] = [Span(doc, x.start, x.end, x.label) for x in details]
    return doc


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
    invented = [with_details_apart(x, nlp) for x in renamed(read_inline(MODEL_WRITTEN / "train"))]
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
