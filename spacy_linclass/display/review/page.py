"""A review as one HTML page, whose size has a limit however large the data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from markupsafe import Markup

from spacy_linclass.corrections.sheet import key_of
from spacy_linclass.display.html import render
from spacy_linclass.display.review.cards import CONFLICT, Cards
from spacy_linclass.display.review.mistakes import NAMES_OF_KINDS
from spacy_linclass.display.review.plots import plots_of
from spacy_linclass.evaluation.matching import Kind
from spacy_linclass.evaluation.scores import gold_counts, tested
from spacy_linclass.messages import counted, shortened
from spacy_linclass.reviewing.findings import Case, Document, Findings
from spacy_linclass.reviewing.result import Review

MOST_LABELS = 200
FAULTS = (Kind.MISS, Kind.FALSE_ALARM, Kind.WRONG_EDGES, Kind.WRONG_TYPE, Kind.WRONG_LABEL)


MOST_BYTES = 4_900_000


class Limit(NamedTuple):
    """How much of a list the page shows. The components share it."""

    n_items: int
    n_bytes: int


SUSPECTS, CONFUSIONS, CONFLICTS = Limit(1000, 1_200_000), Limit(40, 400_000), Limit(50, 200_000)
TO_LABEL, TEXTS = Limit(100, 600_000), Limit(200, 600_000)
EXPLAINED_SUSPECTS = 150
EXAMPLES, MOST_EXAMPLES = 240, 30
"""Of all the confusions together, and of one."""


class Listing(NamedTuple):
    """The head of a list, and the length of the whole."""

    items: list[Markup]
    total: int


def review_page(review: Review) -> str:
    cards, findings = Cards(review), review.findings
    left_out: Counter[str] = Counter()

    def listing(items: Sequence[Any], card: Callable[[Any], Markup], limit: Limit) -> Listing:
        n_shares = len(findings) if limit in (SUSPECTS, CONFUSIONS, CONFLICTS) else 1
        shown, n_bytes = [], limit.n_bytes // n_shares
        for item in items[: limit.n_items // n_shares]:
            html = card(item)
            if (n_bytes := n_bytes - len(html.encode())) < 0:
                break
            shown.append(html)
            if limit is TEXTS and cards.panels.is_full:
                break
        return Listing(shown, len(items))

    def suspects(each: Findings) -> Listing:
        n_explained = EXPLAINED_SUSPECTS // len(findings)
        ranks = _with_labels_in_turn(each.suspects, n_explained)
        shown, total = listing(
            ranks, lambda rank: cards.case(each.suspects[rank], each, rank < n_explained), SUSPECTS
        )
        left_out.update(cards.keys_of([each.suspects[rank]]) for rank in ranks[len(shown) :])
        return Listing([html for _, html in sorted(zip(ranks, shown, strict=False))], total)

    def confusions(each: Findings) -> Listing:
        n_confusions = min(len(each.confusions) * len(findings), CONFUSIONS.n_items) or 1
        card = partial(cards.confusion, n_examples=min(EXAMPLES // n_confusions, MOST_EXAMPLES))
        return listing(each.confusions, card, CONFUSIONS)

    page = partial(
        render,
        "review",
        title=f"Review of {_subject(review.documents)}",
        review=review,
        tables=[(each, _score_table(each)) for each in findings if each.scores],
        suspects=list(map(suspects, findings)),
        confusions=list(map(confusions, findings)),
        conflicts=[listing(each.conflicts, cards.conflict, CONFLICTS) for each in findings],
        to_label=listing(review.to_label, cards.candidate, TO_LABEL),
        texts=listing(_tagged_texts(review), lambda text: cards.text(*text), TEXTS),
        plots=[(each, plots_of(each)) for each in findings if each.scores],
        labels=sorted(cards.labels.items()),
        kinds=[kind for kind in (*NAMES_OF_KINDS.values(), CONFLICT) if kind in cards.kinds],
        data={
            "name": _name_of(review),
            "labelLists": list(cards.choices.label_lists),
            "wholeTexts": list(cards.whole_texts),
            "leftOut": left_out,
        },
    )
    room = MOST_BYTES - len(page(panels="", n_unexplained=1).encode())
    panels, n_unexplained = cards.panels.html(room)
    return f"{page(panels=panels, n_unexplained=n_unexplained)}\n"


def _with_labels_in_turn(suspects: Sequence[Case], n_first: int) -> list[int]:
    """Their ranks: the first ones, and then one of each label, and so on. So whatever room there
    is, a filter finds the mistakes of a rare label."""
    seen: Counter[str] = Counter()
    turns = []
    for rank, case in enumerate(suspects):
        seen[case.label] += 1
        turns.append(0 if rank < n_first else seen[case.label])
    return sorted(range(len(suspects)), key=turns.__getitem__)


def _name_of(review: Review) -> str:
    """Under which the browser keeps the decisions. It changes once some have been applied."""
    places = [(x.id, x.text, x.settled) for x in review.documents]
    return key_of(repr([places, [x.gold for each in review.findings for x in each.cases]]))


def _subject(documents: Sequence[Document]) -> str:
    """The name of their file if they all come from one, and else their number."""
    file, *others = {document.file for document in documents}
    if file and not others:
        return shortened(PurePath(file).name)
    return counted(len(documents), "document")


def _tagged_texts(review: Review) -> list[tuple[Document, list[Case]]]:
    """Where entities were judged: each text with its cases, in the order of the data."""
    if not any(each.has_spans and each.scores for each in review.findings):
        return []
    cases = defaultdict(list)
    for case in (case for each in review.findings for case in each.cases):
        cases[case.document].append(case)
    unlabelled = {candidate.document for candidate in review.to_label}
    return [(each, cases[each]) for each in review.documents if each not in unlabelled]


class ScoreRow(NamedTuple):
    """One label's figures, or those of all."""

    label: str
    n_gold: int
    shares: dict[str, float]
    faults: list[int]


class ScoreTable(NamedTuple):
    """A row for each label, the lowest F1 first, with a column for each kind of mistake."""

    kinds: list[str]
    rows: list[ScoreRow]
    total: ScoreRow
    n_labels: int


def _score_table(findings: Findings) -> ScoreTable:
    scores = findings.scores
    assert scores
    counts = Counter((case.label, case.kind) for case in findings.cases)
    totals = Counter(case.kind for case in findings.cases)
    kinds = [kind for kind in FAULTS if totals[kind]]
    sizes = gold_counts(scores)
    rows = [
        ScoreRow(label, sizes[label], row, [counts[label, kind] for kind in kinds])
        for label, row in tested(scores).items()
    ]
    rows.sort(key=lambda row: (row.shares["f"], row.label))
    total = ScoreRow(
        "", sum(row.n_gold for row in rows), scores.overall, [totals[x] for x in kinds]
    )
    return ScoreTable(
        [NAMES_OF_KINDS[kind] for kind in kinds], rows[:MOST_LABELS], total, len(rows)
    )
