import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.options import DataFlags, ModelFlags, Precision, text_option
from spacy_linclass.display.scores import cutoff_advice, evaluation_report
from spacy_linclass.evaluation import runs
from spacy_linclass.evaluation.confidences import check_precision
from spacy_linclass.evaluation.cross_validation import cross_validate
from spacy_linclass.evaluation.scores import cutoffs_by_name
from spacy_linclass.messages import warn_ignored
from spacy_linclass.recipes.reading import (
    gold_docs,
    warn_of_unknown_labels,
    warn_of_unread_features,
)
from spacy_linclass.recipes.start import started
from spacy_linclass.storage.pipelines import load_pipeline


def evaluate(
    paths: Annotated[
        list[str], Argument(metavar="[MODEL] DATA", help="A pipeline, and gold data.")
    ],
    model: ModelFlags,
    reading: DataFlags,
    folds: Annotated[
        int | None, text_option("K", "Cross-validate. With a MODEL, its settings are used.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="JSON in place of tables.")] = False,
    precision: Precision = None,
) -> None:
    """Score a saved pipeline, or cross-validate.

    Prints scores for each label, their averages, an interval and a confusion matrix.

    Examples:
      linclass evaluate model test.csv
      linclass evaluate model dev.csv --precision 0.95
      linclass evaluate tickets.csv --folds 5 --learner logistic --json
    """
    (*saved, data), choice, options = paths, model.choice(), reading.read_options()
    check_precision(precision)
    if len(saved) > 1 or not (saved or folds is not None):
        raise ValueError("Give a MODEL and DATA, or DATA and --folds.")
    if saved and choice.has_settings:
        raise ValueError("A saved model has its settings. To try others, give DATA and --folds.")
    if folds is None and model.seed is not None:
        warn_ignored("--seed", "without --folds nothing is left to chance")
    if saved:
        docs = gold_docs([Path(data)], nlp := load_pipeline(saved[0]), options)
        warn_of_unread_features(nlp, options)
    else:
        nlp, docs, _ = started([Path(data)], choice, options)
    if folds is None:
        results = runs.evaluate(nlp, docs, fields=options.fields)
        warn_of_unknown_labels(nlp, docs)
    else:
        results = cross_validate(nlp, docs, folds, seed=model.seed or 0, progress=True)

    cutoffs = cutoffs_by_name(results, precision)
    if as_json:
        content = {name: scores.to_dict() for name, scores in results.items()}
        for name, cutoff in cutoffs.items():
            content[name]["cutoff"] = cutoff and vars(cutoff)
            if precision and results[name].document_confidences:
                whole = results[name].document_cutoff_for(precision)
                content[name]["document_cutoff"] = whole and vars(whole)
        print(json.dumps(content, ensure_ascii=False, indent=2))
        return
    for name, scores in results.items():
        print(evaluation_report(name, scores))
        if precision and name in cutoffs:
            print(cutoff_advice(name, scores, precision))
