"""Review the pipeline on the test fold, as one HTML page with the announcements in displaCy."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from wasabi import msg

from spacy_linclass import review

FIELDS = (
    "The field stime is the start time, and etime the end time. The labels are bulletin boards."
)
CMU = (
    "The corpus often leaves a repeated mention untagged, and 27 of its files share their body "
    "with another."
)


def render_report(nlp: Language, references: list[Doc], source: dict[str, Any]) -> str:
    for doc in references:
        doc.user_data["id"] = doc.user_data["name"]
    result = review(nlp, references)
    method = f"{source['title']}. Here are the {len(references)} of the test fold. {FIELDS}"
    notes = [f"Sample data. {source['notice']}"] * bool(source["notice"]) + [CMU] * source["is_cmu"]
    return replace(result, method=method, notes=[*notes, *result.notes]).to_html()


def visualize(model: Path, corpus: Path, output: Path) -> None:
    nlp = spacy.load(model)
    references = list(
        DocBin(store_user_data=True).from_disk(corpus / "test.spacy").get_docs(nlp.vocab)
    )
    source = srsly.read_json(corpus / "source.json")
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text(render_report(nlp, references, source), encoding="utf-8")
    if source["notice"]:
        msg.warn(source["notice"])
    msg.good("The report is ready. Open it in a browser:")
    print(output.resolve().as_uri())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "corpus", "output"):
        parser.add_argument(name, type=Path)
    visualize(**vars(parser.parse_args()))
