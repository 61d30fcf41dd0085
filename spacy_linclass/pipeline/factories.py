"""The factories. spaCy imports this file for every pipeline in the environment, ours or not,
so the compiled code is imported only when one of our components is made."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe

from spacy_linclass.learners.learner import Learner
from spacy_linclass.pipeline.defaults import DEFAULT_TEMPLATES

Scorer = Callable[..., Any]


@Language.factory(
    "linclass_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "learner": "svm",
        "multiclass": None,
        "scheme": "biewo",
        "decoder": "greedy",
        "objective": "token",
        "templates": list(DEFAULT_TEMPLATES),
        "miss_cost": None,
        "no_tag": False,
        "word_lists": None,
        "threshold": 0.0,
        "epochs": None,
        "seed": 0,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_tagger(
    nlp: Language,
    name: str,
    learner: str | Learner,
    multiclass: str | None,
    scheme: str,
    decoder: str,
    objective: str,
    templates: list[str],
    miss_cost: float | None,
    no_tag: bool,
    word_lists: dict[str, str] | None,
    threshold: float,
    epochs: int | None,
    seed: int,
    scorer: Scorer | None,
) -> Pipe:
    config = dict(locals())
    from spacy_linclass.pipeline.tagger import Tagger

    return Tagger(nlp, name, config)


CATEGORIZER_CONFIG = {
    "learner": "svm",
    "attribute": "lower",
    "word_ngrams": [1, 2],
    "word_skips": 1,
    "char_ngrams": [1, 5],
    "extra_features": None,
    "weighting": None,
    "min_count": 1,
    "max_features": 1_000_000,
    "log_count_ratios": None,
    "class_weights": None,
    "calibrate": True,
    "epochs": 10,
    "seed": 0,
}
CATEGORIZER_SCORE_WEIGHTS = {
    "cats_score": 1.0,
    **dict.fromkeys(["cats_score_desc", "cats_macro_auc", "cats_f_per_type"]),
    **{f"cats_{mean}_{measure}": None for mean in ("micro", "macro") for measure in "prf"},
}


@Language.factory(
    "linclass_textcat",
    assigns=["doc.cats"],
    default_config=CATEGORIZER_CONFIG
    | {"multiclass": "joint", "scorer": {"@scorers": "spacy.textcat_scorer.v2"}},
    default_score_weights=CATEGORIZER_SCORE_WEIGHTS,
)
def make_categorizer(
    nlp: Language,
    name: str,
    learner: str | Learner,
    multiclass: str,
    attribute: str,
    word_ngrams: list[int],
    word_skips: int,
    char_ngrams: list[int],
    extra_features: Callable[..., Any] | None,
    weighting: str | None,
    min_count: int,
    max_features: int,
    log_count_ratios: bool | None,
    class_weights: str | dict[str, float] | None,
    calibrate: bool,
    epochs: int,
    seed: int,
    scorer: Scorer | None,
) -> Pipe:
    config = dict(locals())
    from spacy_linclass.pipeline.categorizer import Categorizer

    return Categorizer(nlp, name, config)


@Language.factory(
    "linclass_textcat_multilabel",
    assigns=["doc.cats"],
    default_config=CATEGORIZER_CONFIG
    | {"threshold": None, "scorer": {"@scorers": "spacy.textcat_multilabel_scorer.v2"}},
    default_score_weights=CATEGORIZER_SCORE_WEIGHTS,
)
def make_multilabel_categorizer(
    nlp: Language,
    name: str,
    learner: str | Learner,
    attribute: str,
    word_ngrams: list[int],
    word_skips: int,
    char_ngrams: list[int],
    extra_features: Callable[..., Any] | None,
    weighting: str | None,
    min_count: int,
    max_features: int,
    log_count_ratios: bool | None,
    class_weights: str | dict[str, float] | None,
    calibrate: bool,
    threshold: float | None,
    epochs: int,
    seed: int,
    scorer: Scorer | None,
) -> Pipe:
    config = dict(locals())
    from spacy_linclass.pipeline.multilabel import MultilabelCategorizer

    return MultilabelCategorizer(nlp, name, config)
