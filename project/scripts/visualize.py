"""Show the test announcements in displaCy, with their mistakes marked, in one HTML page."""

import argparse
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any

import jinja2
import spacy
import srsly
from spacy import displacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from wasabi import msg

from scripts.exact_spans import Mention, SpanScores, found_in

COLOURS = {"stime": "#6ee7a0", "etime": "#ffb454", "speaker": "#dcd0fa", "location": "#c5e3f7"}
OTHER_COLOUR = "#e2e2e2"
MEANINGS = {"stime": "start time", "etime": "end time"}

# displaCy's own template spans several lines, which would break the announcement's layout.
MARK = (
    '<mark class="entity {outcomes}" style="--colour: {bg}" tabindex="0" role="button" '
    'data-reasons="{reasons}">{text}{label}</mark>'
)


def marks(found: set[Mention], gold: set[Mention], number: int) -> list[dict[str, Any]]:
    """Spans for displaCy, which cannot overlap: where a miss meets a false alarm, both are cut."""
    outcome_of = dict.fromkeys(sorted(found & gold), "right")
    outcome_of |= dict.fromkeys(sorted(found - gold), "false alarm")
    outcome_of |= dict.fromkeys(sorted(gold - found), "missed")
    spans = []
    for start, end in pairwise(sorted({edge for mention in outcome_of for edge in mention[:2]})):
        if covering := [m for m in outcome_of if m[0] <= start and end <= m[1]]:
            outcomes = " ".join(outcome_of[mention].replace(" ", "-") for mention in covering)
            captions = "".join(caption(m[2], outcome_of[m]) for m in covering if m[1] == end)
            style = {"outcomes": outcomes, "bg": COLOURS.get(covering[0][2], OTHER_COLOUR)}
            style["reasons"] = " ".join(reasons_id(number, mention) for mention in covering)
            spans.append({"start": start, "end": end, "label": captions, "params": style})
    return spans


def reasons_id(number: int, mention: Mention) -> str:
    return f"reasons-{number}-{mention[0]}-{mention[1]}"


def reasons(tagger: Any, doc: Doc, gold: set[Mention], number: int) -> list[dict[str, Any]]:
    """For each entity, why it was found, and for each missed mention, why it was not."""
    entities = {(entity.start_char, entity.end_char): entity for entity in doc.ents}
    panels = {}
    for mention in sorted(gold | found_in(doc)):
        entity = entities.get(mention[:2])
        span = doc.char_span(*mention[:2], alignment_mode="expand")
        panels[mention[:2]] = {
            "id": reasons_id(number, mention),
            "label": entity.label_ if entity else mention[2],
            "confidence": entity._.confidence if entity else None,
            "html": tagger.explain(doc, span).to_html(top=9),
        }
    return list(panels.values())


def caption(label: str, outcome: str) -> str:
    """displaCy escapes the text, but not the label."""
    note = "" if outcome == "right" else f" <em>{outcome}</em>"
    return f"<small>{escape(label)}{note}</small>"


def render_text(text: str, found: set[Mention], gold: set[Mention], number: int = 0) -> str:
    page = {"text": text.rstrip(), "ents": marks(found, gold, number)}
    return displacy.render(
        page, style="ent", manual=True, jupyter=False, options={"template": MARK}
    )


def render_report(nlp: Language, references: list[Doc], source: dict[str, Any]) -> str:
    scores = SpanScores()
    announcements: list[dict[str, Any]] = []
    for doc, reference in zip(nlp.pipe(doc.text for doc in references), references, strict=True):
        found = found_in(doc)
        gold = {(start, end, label) for start, end, label in reference.user_data["mentions"]}
        scores.add(found, gold)
        board = max(doc.cats, key=doc.cats.__getitem__)
        announcements.append(
            {
                "name": reference.user_data["name"],
                "html": render_text(doc.text, found, gold, len(announcements)),
                "reasons": reasons(nlp.get_pipe("linclass_ner"), doc, gold, len(announcements)),
                "n_missed": len(gold - found),
                "n_false": len(found - gold),
                "board": board,
                "true_board": max(reference.cats, key=reference.cats.__getitem__),
            }
        )
    fields = [field for field in {**COLOURS, **scores.per_field} if field in scores.per_field]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        source=source,
        scores=scores,
        colours={field: COLOURS.get(field, OTHER_COLOUR) for field in fields},
        meanings=MEANINGS,
        announcements=announcements,
        n_right_boards=sum(each["board"] == each["true_board"] for each in announcements),
    )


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
