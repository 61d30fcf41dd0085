"""A tagger's spans beside the gold."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.corrections.passages import Passage, stretch_round
from spacy_linclass.data.explanation import Explanation
from spacy_linclass.data.mention import Mention
from spacy_linclass.evaluation.matching import Match, SpanComparison
from spacy_linclass.evaluation.runs import ENTITIES, Run
from spacy_linclass.evaluation.scores import Scores
from spacy_linclass.pipeline.components import our_taggers
from spacy_linclass.reviewing.conflicts import conflicting_phrases, phrase_occurrences, phrase_of
from spacy_linclass.reviewing.findings import Case, Document, Documents, Findings, findings_of
from spacy_linclass.reviewing.ranking import span_suspicion

Phrases = Mapping[str, Mapping[tuple[str, ...], int]]
"""For each phrase that is tagged somewhere, how often it has which labels."""


def entity_findings(scores: Scores, runs: Sequence[Run], documents: Documents) -> Findings:
    position = {doc: number for number, doc in enumerate(documents)}
    judged = [(compared, run.nlp) for run in runs for compared in run.spans]
    judged.sort(key=lambda each: position[each[0].gold_doc])
    occurrences = phrase_occurrences([compared for compared, _ in judged], documents)
    phrases = {phrase: Counter(x.labels for x in own) for phrase, own in occurrences.items()}
    cases = [
        _case(match, compared, nlp, documents[compared.gold_doc], phrases)
        for compared, nlp in judged
        for match in sorted(compared.loose_matches(), key=lambda x: min(filter(None, x)))
    ]
    by_suspicion = sorted(cases, key=lambda case: case.suspicion)
    one_a_span = list({(case.document, case.span): case for case in by_suspicion}.values())
    conflicts = conflicting_phrases(occurrences)
    return findings_of(ENTITIES, scores, documents, cases, one_a_span, conflicts)


def explain_span(nlp: Language, doc: Doc, mention: Mention) -> Explanation | None:
    taggers = [tagger for tagger in our_taggers(nlp).values() if tagger.labels]
    span = doc.char_span(*mention.edges, mention.label, alignment_mode="expand")
    if not (taggers and span):
        return None
    return max(taggers, key=lambda each: mention.label in each.labels).explain(doc, span)


def _case(
    match: Match, compared: SpanComparison, nlp: Language, document: Document, phrases: Phrases
) -> Case:
    (gold, found), prediction = match, compared.prediction
    stretch = stretch_round(document.text, list(filter(None, match)), compared.gold)
    confidence = prediction.mentions[found] if found else None
    return Case(
        document,
        match.kind,
        (gold.label,) if gold else (),
        (found.label,) if found else (),
        confidence,
        span_suspicion(match.kind, confidence, _agreement(match, document, phrases)),
        partial(explain_span, nlp, prediction.doc, match.span),
        gold,
        found,
        match.span.label,
        Passage(*stretch, [found] if found else []),
    )


def _agreement(match: Match, document: Document, phrases: Phrases) -> float:
    """The share of the phrase's other places whose gold says what the model says here, smoothed."""
    sizes = phrases.get(phrase_of(document, match.found or match.span), {})
    n_agreeing = sizes.get((match.found.label,) if match.found else (), 0)
    return (n_agreeing + 0.5) / (max(sum(sizes.values()) - 1, n_agreeing) + 1)
