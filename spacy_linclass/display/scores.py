"""Scores as text and for a notebook, and the reports of `train` and `evaluate`."""

import math

from spacy_linclass.display.tables import Report, Table, report_html, report_text
from spacy_linclass.evaluation.confidences import Cutoff, EntityCutoff
from spacy_linclass.evaluation.scores import NOTHING, Scores, gold_counts, tested
from spacy_linclass.messages import counted, visible
from spacy_linclass.recipes.train import TrainingResult
from spacy_linclass.teaching.partial_student import Marks
from spacy_linclass.teaching.result import Teaching

WIDEST_MATRIX = 30
"""With more labels than this, the commonest confusions are listed instead."""


def training_report(result: TrainingResult) -> str:
    return "\n".join([report_text(_training_parts(result)), *_advice(result)])


def training_html(result: TrainingResult) -> str:
    return report_html([*_training_parts(result), *_advice(result)])


def scores_html(scores: Scores) -> str:
    return report_html([_score_table(scores), scores.notes()])


def _training_parts(result: TrainingResult) -> Report:
    parts: list[Table | str] = []
    where = f"in {result.folds}-fold cross-validation" if result.folds else "on dev"
    for name, seen in result.training_scores.items():
        line = f"{name}: {headline(seen)} on the training data"
        if unseen := result.scores.get(name):
            line += f", {100 * unseen.overall['f']:.1f} {where}{unseen.caveat}"
            if before := result.scores_before.get(name):
                line += f", where it had {100 * before.overall['f']:.1f} before"
            parts += [_score_table(unseen, seen), unseen.notes(), line]
        else:
            parts += [_score_table(seen), seen.notes(), line]
    for name, unseen in result.scores.items():
        if name not in result.training_scores:  # a teacher gave all its labels
            parts += [_score_table(unseen), unseen.notes(), f"{name}: {headline(unseen)} {where}"]
    parts += [_teaching_table(*each, where) for each in result.teaching.items()]
    parts += _marks_report(result.marks, bool(result.scores)) if result.marks else []
    return parts


def _advice(result: TrainingResult) -> list[str]:
    return [cutoff_advice(x, result.scores[x], result.precision or 0) for x in result.cutoffs]


def _marks_report(marks: Marks, has_dev: bool) -> Report:
    lines = [
        f"Roughly {marks.share:.0%} of the entities in DATA seem to be marked.",
        "Precision cannot be measured on partly marked data, and the confidences are rough.",
        "The scores count dev as fully marked. If it is not, only their recall holds."
        if has_dev
        else "For all the scores, give texts in which every entity is marked as --dev.",
    ]
    if marks.recall is None:
        return ["\n".join(lines)]
    rows = [(x, n, marks.found[x] / n) for x, n in sorted(marks.held_out.items())]
    rows.append(("(all)", marks.held_out.total(), marks.recall))
    cells = [[label, str(n), f"{100 * recall:.1f}"] for label, n, recall in rows]
    lines.append(f"ents: recall {100 * marks.recall:.1f} of the marks that were held out")
    return [Table(["Label", "Held out", "Recall"], cells, "<>>"), "\n".join(lines)]


def _teaching_table(name: str, teaching: Teaching, where: str) -> Table | str:
    if not (student := teaching.student_scores):
        taught = counted(teaching.n_taught, "text")
        return f"{name}: taught by {teaching.teacher} on {taught}. Its accuracy is not known."
    models = [
        ("The student", student, teaching.keeps_student),
        (f"Its teacher, {teaching.teacher}", teaching.teacher_scores, False),
        ("Ours, without a teacher", teaching.alone_scores, not teaching.keeps_student),
    ]
    rows = [
        [model, *_percents(scores.overall, "f"), "kept" * is_kept]
        for model, scores, is_kept in models
        if scores
    ]
    header = [f"{name}, on your {student.n_docs:,} labelled texts {where}", student.measure, ""]
    return Table(header, rows, "<><")


def evaluation_report(name: str, scores: Scores) -> str:
    line = f"{name}: {headline(scores)} on {counted(scores.n_docs, 'document')}{scores.caveat}"
    return "\n\n".join([scores.table(), scores.confusion_table(), scores.notes(), line])


def headline(scores: Scores) -> str:
    return f"{scores.measure} {100 * scores.overall['f']:.1f}"


def cutoff_advice(name: str, scores: Scores, precision: float) -> str:
    lines = [_threshold_advice(scores.cutoff_for(precision), precision)]
    if scores.document_confidences:
        lines.append(_document_advice(scores.document_cutoff_for(precision), precision))
    return "\n".join(f"{name}: {line}" for line in lines)


def _threshold_advice(cutoff: Cutoff | None, precision: float) -> str:
    if cutoff is None:
        return f"on this data, no threshold reaches {precision} with a mistake to spare."
    command = f"`linclass predict --threshold {math.floor(cutoff.threshold * 1e6) / 1e6}`"
    if isinstance(cutoff, EntityCutoff):
        effect = f"leaves a recall of {cutoff.recall:.1%}"
    else:
        effect = f"answers {cutoff.answered:.1%} of these texts"
    return f"{command} {effect}, and {cutoff.precision:.1%} of its answers are right."


def _document_advice(cutoff: Cutoff | None, precision: float) -> str:
    if cutoff is None:
        return f"for whole documents, no confidence reaches {precision} with a mistake to spare."
    return (
        f"without --threshold, {cutoff.answered:.1%} of these documents have a confidence of "
        f"{cutoff.threshold} or more, and {cutoff.precision:.1%} of those are wholly right."
    )


def score_table(scores: Scores, training: Scores | None) -> str:
    return _score_table(scores, training).to_text()


def _score_table(scores: Scores, training: Scores | None = None) -> Table:
    sizes, scored = gold_counts(scores), tested(scores)
    labels = sorted(
        {*scores.per_label, *scores.absent_labels, *(training.per_label if training else ())}
    )
    header = ["Label", "Gold", "Precision", "Recall", "F1"]
    rows = [[x, str(sizes[x]), *_percents(scored.get(x), "prf")] for x in labels]
    rows.append(["(macro)", "", *_percents(scores.macro, "prf")])
    rows.append(["(all)", str(sizes.total()), *_percents(scores.overall, "prf")])
    if training:
        header.append("Training F1")
        shares = [*map(tested(training).get, labels), training.macro, training.overall]
        rows = [row + _percents(each, "f") for row, each in zip(rows, shares, strict=True)]
    return Table(header, rows, "<".ljust(len(header), ">"))


def confusion_table(scores: Scores) -> str:
    confusion = scores.confusion
    labels = sorted({label for pair in confusion for label in pair}, key=nothing_last)
    if len(labels) > WIDEST_MATRIX:
        mistakes = [(n, *pair) for pair, n in confusion.items() if pair[0] != pair[1]]
        commonest = sorted(mistakes, key=lambda row: (-row[0], row))[:WIDEST_MATRIX]
        rows = [[str(n), shown_label(gold), shown_label(found)] for n, gold, found in commonest]
        return Table(["Times", "Gold", "Taken for"], rows, "><<").to_text()
    columns = names = list(map(shown_label, labels))
    if sum(len(name) + 2 for name in names) > 80:
        columns = [str(number) for number in range(1, len(labels) + 1)]
        names = [f"{number:>2} {name}" for number, name in zip(columns, names, strict=True)]
    rows = [
        [name, *(str(confusion[gold, found] or ".") for found in labels)]
        for name, gold in zip(names, labels, strict=True)
    ]
    return Table(["Gold \\ predicted", *columns], rows, "<" + ">" * len(labels)).to_text()


def score_notes(scores: Scores) -> str:
    (low, high), scored = scores.interval, tested(scores)
    lines = [f"95% interval of the {scores.measure}: {100 * low:.1f} to {100 * high:.1f}."]
    if n_zeros := sum(not row["f"] for row in scored.values()):
        lines.append(f"Labels with an F1 of zero: {n_zeros:,} of {len(scored):,}.")
    if scores.absent_labels:
        lines.append(f"Absent from this data, so not tested: {', '.join(scores.absent_labels)}.")
    if n_lost := scores.n_misaligned + scores.n_overlapping:
        lines.append(
            f"{n_lost:,} of the {gold_counts(scores).total():,} gold mentions cannot be expressed, "
            f"and count as misses: {scores.n_misaligned:,} misaligned, "
            f"{scores.n_overlapping:,} overlapping."
        )
    return "\n".join(map(visible, filter(None, [*lines, scores.leak])))


def shown_label(label: str) -> str:
    return "(none)" if label == NOTHING else label


def nothing_last(label: str) -> tuple[bool, str]:
    return label == NOTHING, label


def _percents(shares: dict[str, float] | None, keys: str) -> list[str]:
    return [f"{100 * shares[key]:.1f}" if shares else "-" for key in keys]
