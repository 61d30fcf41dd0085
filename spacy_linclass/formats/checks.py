"""The marks of a misreading, in what was read from any format."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

from spacy.tokens import Doc

from spacy_linclass.data.categories import MAX_LABELS, are_exclusive, true_labels
from spacy_linclass.data.faults import DOUBTS, warn
from spacy_linclass.data.gold import gold_key, is_annotated, spans_in, unknown_stretches
from spacy_linclass.data.keys import REJECTED_MENTIONS
from spacy_linclass.data.origin import Origin
from spacy_linclass.data.record import Record
from spacy_linclass.formats.plan import Reading
from spacy_linclass.formats.rows.cells import MISSING
from spacy_linclass.messages import first_few

FEATURE_DOUBTS = "doubts about feature columns"
TAG = re.compile(r"(?i)([BI])[-_](.+)")
FRACTION = re.compile(r"-?[0-9]*[.,][0-9]*[1-9][0-9]*")
PATH = re.compile(r"(?i)\S*\S\.(txt|md|pdf|docx?|json|eml|png|jpe?g|tiff?|wav|mp[34])(\?\S*)?")
UPLOAD = re.compile(r"(/data/|s3://|gs://|azure-blob://)\S+")


def check(readings: Sequence[Reading]) -> None:
    """Refuse what cannot be meant, and warn of what may not be."""
    origin = Origin(" with ".join(reading.name for reading in readings))
    records = [record for reading in readings for record in reading.records]
    for reading in readings:
        _check_texts(reading)
    _check_kind_of_labels(records, origin)
    _check_spelling(records)
    _check_rivals(records, origin)
    _check_features(records, origin)
    _check_unmarked_fields(readings)


def check_known_outside(docs: Sequence[Doc]) -> None:
    """Refuse to train or to score where hardly a token is known to be outside entities."""
    key = gold_key(docs, None)
    n_known = n_unknown = 0
    for doc in (doc for doc in docs if is_annotated(doc, key) or REJECTED_MENTIONS.get(doc)):
        inside = {i for span in spans_in(doc, key) for i in range(span.start, span.end)}
        unknown = {at for start, end in unknown_stretches(doc, key) for at in range(start, end)}
        n = sum(x.idx in unknown and x.i not in inside for x in doc) if unknown else 0
        n_known, n_unknown = n_known + len(doc) - len(inside) - n, n_unknown + n
    if 4 * n_known < n_unknown:
        raise ValueError(
            f"Only {n_known:,} of {n_known + n_unknown:,} unmarked tokens are known to be outside "
            "entities, as after yes-or-no questions about spans. A tagger would mark nearly every "
            "word, and no score would show it. To train on it, give --partial. To score, use texts "
            "in which all entities are marked."
        )


def check_known_false(docs: Sequence[Doc]) -> None:
    """Refuse to train or to score where hardly a label is known to be false."""
    given = [doc.cats for doc in docs if doc.cats]
    true = Counter(label for cats in given for label in true_labels(cats))
    known = Counter(label for cats in given for label in cats)
    if are_exclusive(given):
        return  # one true label makes the others false
    lacking = [x for x in true if known[x] < len(given) and 20 * (known[x] - true[x]) < true[x]]
    problem = f"hardly any text is known not to have {first_few(lacking)}"
    if 2 * len(lacking) > len(true):
        raise ValueError(
            f"In this data, {problem}. A model would give those labels to every text, and no score "
            "would show it. Add rejected answers, or give a 0 where a label is false."
        )
    if lacking:
        warn(Origin("The data"), DOUBTS, f"{problem}, so its score there says little")


def gives_label(cells: Iterable[str], records: Sequence[Record], share: float) -> bool:
    """Whether a column mends that share of the mistakes of always guessing the commonest label.

    Only values that recur count, and a quarter of the rows must have one.
    """
    by_value: dict[str, Counter[Hashable]] = defaultdict(Counter)
    for cell, record in zip(cells, records, strict=True):
        if record.cats is not None:
            by_value[cell][frozenset(true_labels(record.cats))] += 1
    groups = [labels for labels in by_value.values() if labels.total() > 1]
    overall: Counter[Hashable] = Counter()
    for labels in groups:
        overall.update(labels)

    def mistakes(labels: Counter[Hashable]) -> int:
        return labels.total() - max(labels.values(), default=0)

    is_enough = mistakes(overall) > 0 and 4 * overall.total() >= len(records)
    return is_enough and sum(map(mistakes, groups)) <= (1 - share) * mistakes(overall)


def _check_texts(reading: Reading) -> None:
    texts = [record.text.strip() for record in reading.records]
    if sum(bool(PATH.fullmatch(x) or UPLOAD.fullmatch(x)) for x in texts) > 0.9 * len(texts):
        problem = f"the texts are the paths of files, such as {texts[0][:80]!r}"
        if not reading.plan.request.text_columns:
            raise ValueError(
                f"{reading.name}: {problem}. Export the texts themselves. If the paths are what "
                "you want to classify, name their column with --text-column."
            )
        warn(Origin(reading.name), DOUBTS, f"{problem}, and those files are not read")


def _check_kind_of_labels(records: Sequence[Record], origin: Origin) -> None:
    sizes = Counter(label for record in records for label in true_labels(record.cats or {}))
    fields = {mention.label for record in records for mention in record.mentions or ()}
    if (n_labels := len(fields.union(*(x.cats or () for x in records)))) > MAX_LABELS:
        raise ValueError(
            f"{origin} has {n_labels:,} labels, and the limit is {MAX_LABELS:,}. Is "
            "--label-column right?"
        )
    for labels in fields, sizes.keys():
        tags = [tag for tag in map(TAG.fullmatch, sorted(labels)) if tag]
        are_paired = len({tag[2] for tag in tags}) < len({tag[0].upper() for tag in tags})
        if are_paired or (tags and "O" in labels) or (tags[1:] and len(tags) == len(labels)):
            problem = f"labels such as {tags[0][0]!r} look like tags, but are read as names"
            warn(origin, DOUBTS, f"{problem}. See --format conll, or mark whole entities")
    n_words = sum(n * len(label.split()) for label, n in sizes.items()) / max(sizes.total(), 1)
    if _nearly_all_differ(len(sizes), len(records)):
        problem = "nearly every label differs"
    elif n_words > 3 and n_words * len(records) > sum(len(x.text.split()) for x in records):
        problem = "the labels look like sentences, and are longer than the texts"
    elif len(sizes) > 3 and 2 * sum(bool(FRACTION.fullmatch(x)) for x in sizes) > len(sizes):
        problem = "the labels look like measurements, but each number is read as a class"
    else:
        return
    warn(origin, DOUBTS, f"{problem}, so check --label-column")


def _check_spelling(records: Sequence[Record]) -> None:
    first_seen: dict[str, Origin] = {}
    sizes: Counter[str] = Counter()
    for record in records:
        sizes.update(true_labels(record.cats or {}))
        for label in (*(record.cats or ()), *(m.label for m in record.mentions or ())):
            first_seen.setdefault(label, record.origin)
    spelled: dict[str, str] = {}
    for label, origin in first_seen.items():
        if (other := spelled.setdefault(_normalised(label), label)) != label:
            what = "case" if other.casefold() == label.casefold() else "spelling"
            warn(origin, DOUBTS, f"the labels {other!r} and {label!r} differ only in {what}")
        elif label.startswith(("['", '["', "[[", "[(", "[{")):
            warn(origin, DOUBTS, f"{label[:60]!r} looks like a list, but is read as one label")
        elif label in MISSING - {"nan"}:  # which is also the code of a language
            warn(origin, DOUBTS, f"{label!r} looks like a missing value, but is read as a label")
        elif sizes[label] == 1 and sizes.total() > 5 * len(sizes):
            warn(origin, DOUBTS, f"no other document has the label {label!r}")


def _check_rivals(records: Sequence[Record], origin: Origin) -> None:
    """A few are annotators' slips. Many mean that a row is one label or entity of its text."""
    golds: dict[Hashable, set[Hashable]] = defaultdict(set)
    for record in (record for record in records if record.has_gold):
        spans = frozenset((x.start, x.end, x.label) for x in record.mentions or ())
        gold = frozenset(true_labels(record.cats or {})), spans
        golds[record.text, tuple(record.features.values())].add(gold)
    if (n_rivals := sum(len(each) > 1 for each in golds.values())) > max(1, len(golds) / 10):
        problem = f"{n_rivals:,} of {len(golds):,} texts stand in several rows with different gold"
        advice = "If each row gives just one label or entity of its text, join those rows"
        warn(origin, DOUBTS, f"{problem}, and each row is read as a document. {advice}")


def _check_features(records: Sequence[Record], origin: Origin) -> None:
    for column in dict.fromkeys(column for record in records for column in record.features):
        cells = [record.features.get(column, "") for record in records]
        values = Counter(filter(None, cells))
        if not values:
            problem = "is empty"
        elif _nearly_all_differ(len(values), values.total()):
            problem = (
                "has a different value in nearly every row, so it tells little of new rows. Group "
                "its values, or give it to --text-column if it holds text"
            )
        elif gives_label(cells, records, share=0.9):
            problem = (
                "alone gives the label. The scores hold only if new texts have it before they are "
                "labelled"
            )
        else:
            continue
        warn(origin, FEATURE_DOUBTS, f"the feature column {column!r} {problem}")


def _check_unmarked_fields(readings: Sequence[Reading]) -> None:
    """Unlike a category, an entity label cannot be unknown in a text whose others are known."""
    fields = {
        each.name: {mention.label for record in each.records for mention in record.mentions or ()}
        for each in readings
    }
    for name, own in fields.items():
        if own and (lacking := sorted(set().union(*fields.values()) - own)):
            problem = f"no text marks {', '.join(lacking)}, so the tagger learns that there is none"
            warn(Origin(name), DOUBTS, f"{problem} in them. --fields keeps only some labels")


def _normalised(label: str) -> str:
    """The same for `Lost card`, `lost_card.` and its full-width letters, or for 1 and 1.0."""
    plain = unicodedata.normalize("NFKC", label).casefold().removesuffix(".0").rstrip(".")
    return re.sub(r"(?<=\w)[ _-](?=\w)", "", plain)


def _nearly_all_differ(n_values: int, n_rows: int) -> bool:
    return n_values >= 5 and 10 * n_values > 9 * n_rows
