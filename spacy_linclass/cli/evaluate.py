import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_linclass.cli.cutoffs import cutoffs_for, described
from spacy_linclass.cli.inputs import gold_docs, warn_of_unknown_labels, warn_of_unread_features
from spacy_linclass.cli.messages import say_ignored
from spacy_linclass.cli.options import DataFlags, ModelFlags, Precision, text_option
from spacy_linclass.display.cutoffs import check_precision
from spacy_linclass.display.scores import headline
from spacy_linclass.display.words import counted
from spacy_linclass.recipes import evaluation
from spacy_linclass.recipes.setup import add_components, blank_pipeline
from spacy_linclass.recipes.storage import load_pipeline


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
    *saved, data = paths
    check_precision(precision)
    if len(saved) > 1 or not (saved or folds is not None):
        raise ValueError("Give a MODEL and DATA, or DATA and --folds.")
    if saved and model.has_settings:
        raise ValueError("A saved model has its settings. To try others, give DATA and --folds.")
    if folds is None and model.seed is not None:
        say_ignored("--seed", "without --folds nothing is left to chance")
    nlp = load_pipeline(saved[0]) if saved else blank_pipeline(model.lang, vectors=model.vectors)
    docs = gold_docs(Path(data), nlp, reading)
    if not saved:
        add_components(nlp, docs, factory=model.component, config=model.config())
    warn_of_unread_features(nlp, reading)
    if folds is None:
        results = evaluation.evaluate(nlp, docs, fields=reading.read_options().fields)
        warn_of_unknown_labels(nlp, docs)
    else:
        results = evaluation.cross_validate(nlp, docs, folds, seed=model.seed or 0, progress=True)

    cutoffs = cutoffs_for(precision, results)
    if as_json:
        content = {name: scores.to_dict() for name, scores in results.items()}
        for name, cutoff in cutoffs.items():
            content[name]["cutoff"] = cutoff and vars(cutoff)
        print(json.dumps(content, ensure_ascii=False, indent=2))
        return
    for name, scores in results.items():
        print(scores.table(), scores.confusion_table(), scores.notes(), sep="\n\n")
        print(
            f"\n{name}: {headline(scores)} on {counted(scores.n_docs, 'document')}{scores.caveat}"
        )
        if name in cutoffs:
            print(described(name, cutoffs[name], precision))
