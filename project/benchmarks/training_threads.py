"""What a second thread gives in training, by the wall clock."""

import time
from pathlib import Path
from typing import Any

from benchmarks.benchmark_textcat import docs_of
from benchmarks.text_sets import banking77, goemotions
from scripts.seminars import in_folds, outside_fold
from spacy_linclass import TaggedText, blank_pipeline, hold_out


def threads_table(folder: Path, announcements: list[TaggedText]) -> list[dict[str, Any]]:
    nlp, banking, emotions = blank_pipeline(), banking77(folder), goemotions(folder)
    queries = docs_of(nlp, banking.train, banking)
    comments = [docs_of(nlp, rows, emotions) for rows in (emotions.train, emotions.dev)]
    tagged = [[x.to_doc(nlp) for x in part(announcements, 1)] for part in (outside_fold, in_folds)]
    cases: dict[str, Any] = {
        "Banking77": ("linclass_textcat", queries, None),
        "Banking77, tuned on dev": ("linclass_textcat", *hold_out(queries)),
        "GoEmotions, tuned on dev": ("linclass_textcat_multilabel", *comments),
        "Seminars, tuned on dev": ("linclass_ner", *tagged),
    }

    def seconds(threads: int, factory: str, training: Any, dev: Any) -> float:
        pipe: Any = blank_pipeline().add_pipe(factory, config={"threads": threads})
        start = time.perf_counter()
        pipe.fit(training, dev=dev)
        return time.perf_counter() - start

    rows = []
    for name, case in cases.items():
        one, two = seconds(1, *case), seconds(2, *case)
        rows.append({"training": name, "one thread": f"{one:.1f} s", "ratio": round(one / two, 2)})
    return rows
