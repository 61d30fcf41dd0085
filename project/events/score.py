"""Score the mentions and the events of the untidy dev set, which is model-written and -labelled."""

import argparse
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language

from events.inbox import LEAST_CONFIDENCE, Announcement, Span
from events.updates import Event, calendar_of
from events.values import are_alike, words_of
from scripts.convert import DETAILS
from scripts.exact_spans import SpanScores, gold_in
from scripts.seminars import MODEL_WRITTEN
from scripts.tables import percent, save, show
from spacy_linclass import TaggedText, read_inline

Gold = dict[str, Any]


def spans_found(nlp: Language, text: str) -> list[Span]:
    doc = nlp(text)
    spans = sorted([*doc.ents, *doc.spans["details"]], key=lambda span: span.start)
    return [Span(x.start_char, x.end_char, x.label_, x.text, x._.confidence) for x in spans]


def mention_rows(nlp: Language, texts: list[TaggedText]) -> list[dict[str, Any]]:
    """Exact spans. `four` is the F1 of the corpus's fields together."""
    scores, four = (
        defaultdict[str, SpanScores](SpanScores),
        defaultdict[str, SpanScores](SpanScores),
    )
    for text in texts:
        kind = text.name.partition("-")[0]
        sides = {span[:3] for span in spans_found(nlp, text.text)}, gold_in(text)
        scores[kind].add(*sides)
        four[kind].add(*({x for x in side if x[2] not in DETAILS} for side in sides))
    return [
        {"texts": kind, "four": percent(four[kind].overall.fscore)}
        | {field: percent(x.fscore) for field, x in sorted(each.per_field.items())}
        for kind, each in scores.items()
    ]


def checks(gold: Gold, events: list[Event]) -> dict[str, bool]:
    """For each field that the gold has, whether it is right in the event of that start or, without
    one, in the first."""
    at_once = [x for x in events if x.start.isoformat()[:16] == gold["start"][:16]]
    event = next(iter(at_once or events), None)
    names, place, title = (
        (event.speakers, event.location, event.title) if event else ([], None, None)
    )
    own, found = words_of(gold["title"] or ""), words_of(title or "")
    results = {
        "start": bool(at_once),
        "speakers": any(are_alike(a, b) for a in names for b in gold["speakers"]),
        "location": are_alike(place or "", gold["location"] or ""),
        "title": len(own & found) >= 0.8 * len(own | found),
    }
    return {field: is_right for field, is_right in results.items() if gold[field]}


def event_rows(nlp: Language, texts: list[TaggedText]) -> list[dict[str, Any]]:
    """Each text is an inbox of its own."""
    golds = {row["file"]: row for row in srsly.read_jsonl(MODEL_WRITTEN / "untidy-events.jsonl")}
    right, total, n_extra = Counter[str](), Counter[str](), 0
    for text in texts:
        gold, spans = golds[text.name], spans_found(nlp, text.text)
        events, _ = calendar_of(
            [Announcement(text.name, text.text, spans, datetime.fromisoformat(gold["sent"]))]
        )
        n_extra += max(len(events) - len(gold["events"]), 0)
        for each in gold["events"]:
            results = checks(each, events)
            total.update(results.keys())
            right.update(field for field, is_right in results.items() if is_right)
    shares = {field: percent(right[field] / n) for field, n in total.items()}
    return [{"events": total["start"], **shares, "too many": n_extra}]


def score(model: Path, output: Path) -> None:
    nlp, texts = spacy.load(model), read_inline(MODEL_WRITTEN / "untidy")
    results = {
        "mentions": show("Untidy, model-written text: F1 of the mentions", mention_rows(nlp, texts))
    }
    for _, pipe in nlp.pipeline:
        if hasattr(pipe, "threshold"):
            pipe.threshold = LEAST_CONFIDENCE
    results["events"] = show("The share of its events that is right", event_rows(nlp, texts))
    save(results, output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "output"):
        parser.add_argument(name, type=Path)
    score(**vars(parser.parse_args()))
