"""One of a review's lists as tasks for Label Studio.

The present gold is a note in a task's data. As an annotation, it would be read back as checked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language

from spacy_linclass.data.mention import Mention
from spacy_linclass.data.prediction import DIGITS
from spacy_linclass.display.predictions import interface_of
from spacy_linclass.formats.label_studio_tasks import Choices, Interface, Task, json_array
from spacy_linclass.messages import quoted
from spacy_linclass.reviewing.findings import Candidate, Case, Document, Findings
from spacy_linclass.reviewing.lists import ranked_suspects
from spacy_linclass.reviewing.result import CONFLICTS, NEXT, Review

GOLD, CONFLICT = "present_gold", "conflicts"
HEADINGS = {GOLD: "In the data now", CONFLICT: "Labelled in several ways"}


def review_tasks(review: Review, which: str | None, nlp: Language) -> tuple[Iterator[str], str]:
    """The tasks, in pieces of JSON, and their config.

    The pipeline is the one that was reviewed. Only it knows all the labels for `next`.
    """
    tasks: Iterator[Task]
    if (which := review.checked_list(which)) == NEXT:
        interface = interface_of(nlp)
        tasks = (_to_label(interface, candidate) for candidate in review.to_label)
    else:
        interface = _interface(review.findings, [GOLD, CONFLICT] if which == CONFLICTS else [GOLD])
        tasks = _to_check(interface, review.findings, which)
    return json_array([task] for task in tasks), interface.config()


def _to_label(interface: Interface, candidate: Candidate) -> Task:
    data = {"id": candidate.document.id, "text": candidate.document.text}
    chosen = [(x.answer, x.confidence) for x in candidate.guesses if not x.answer_span]
    return interface.task(data, chosen, _mentions(candidate.guesses))


def _interface(findings: Sequence[Findings], notes: Sequence[str]) -> Interface:
    """It offers the labels of the gold too, which a model may not know."""
    categorizers, entity_labels = [], []
    for each in findings:
        labels = sorted({*each.labels, *(x for y in each.cases for x in (*y.gold, *y.answer))})
        if each.has_spans:
            entity_labels = labels
        else:
            categorizers.append(Choices(each.name, labels, is_exclusive=not each.is_multilabel))
    return Interface(categorizers, entity_labels, [(key, HEADINGS[key]) for key in notes])


def _to_check(interface: Interface, findings: Sequence[Findings], which: str) -> Iterator[Task]:
    cases: dict[Document, dict[str, list[Case]]] = defaultdict(lambda: defaultdict(list))
    suspicions: dict[Document, float] = defaultdict(float)
    for each in findings:
        for case in each.cases:
            cases[case.document][each.name].append(case)
            suspicions[case.document] = max(suspicions[case.document], case.suspicion)
    if which == CONFLICTS:
        notes = _conflict_notes(findings)
    else:
        notes = {case.document: {} for _, case in ranked_suspects(findings)}
    for document in sorted(notes, key=lambda document: -suspicions[document]):
        own = cases[document]
        of_categories = [own[each.name] for each in findings if not each.has_spans]
        of_spans = [case for each in findings if each.has_spans for case in own[each.name]]
        data: dict[str, Any] = {
            "id": document.id,
            "text": document.text,
            GOLD: _gold_note(document, of_categories, of_spans),
            "suspicion_score": round(suspicions[document], 2 * DIGITS),
        }
        chosen = [(x[0].answer if x else (), _lowest_confidence(x)) for x in of_categories]
        yield interface.task(data | notes[document], chosen, _mentions(of_spans))


def _mentions(cases: Sequence[Case]) -> dict[Mention, float | None]:
    return dict(sorted({x.answer_span: x.confidence for x in cases if x.answer_span}.items()))


def _lowest_confidence(cases: Sequence[Case]) -> float | None:
    return min((x.confidence for x in cases if x.confidence is not None), default=None)


def _gold_note(
    document: Document, of_categories: Sequence[Sequence[Case]], of_spans: Sequence[Case]
) -> str:
    lines = [", ".join(cases[0].gold) for cases in of_categories if cases and cases[0].gold]
    for span in sorted({case.gold_span for case in of_spans if case.gold_span}):
        lines.append(f"{span.label}: {' '.join(document.text[span.start : span.end].split())}")
    return "\n".join(lines) or "No label"


def _conflict_notes(findings: Sequence[Findings]) -> Mapping[Document, dict[str, str]]:
    """For each document in a conflict, how often its text or its phrases have which labels."""
    lines = defaultdict(list)
    for conflict in (conflict for each in findings for conflict in each.conflicts):
        sizes = Counter(", ".join(x.labels) or "no label" for x in conflict.occurrences)
        ways = "; ".join(f"{labels} ({n:,})" for labels, n in sizes.most_common())
        line = f"{quoted(conflict.text)}: {ways}"
        for document in dict.fromkeys(x.document for x in conflict.occurrences):
            lines[document].append(line)
    return {document: {CONFLICT: "\n".join(own)} for document, own in lines.items()}
