"""The factories. spaCy imports this file for every pipeline in the environment, ours or not,
so the compiled code is imported only when one of our components is made."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe

from spacy_linclass.learners.learner import Learner
from spacy_linclass.pipeline.examples import Scorer
from spacy_linclass.pipeline.host.config import MAPPINGS, read_settings
from spacy_linclass.tagger.settings import TaggerSettings
from spacy_linclass.textcat.settings import CategorizerSettings
from spacy_linclass.training.settings import Settings

Factory = Callable[..., Pipe]


def factory(
    name: str, settings: Settings, own: dict[str, Any], fixed: str = "", **meta: Any
) -> Callable[[Factory], Factory]:
    """Register a function whose `**settings` are the fields of `settings`, but for a `fixed` one.

    spaCy checks a config against the signature, so the fields are written into it. `own` has the
    defaults of the function's other parameters.
    """
    options = {each.name: each for each in fields(settings) if each.name != fixed}
    defaults = {option: getattr(settings, option) for option in options}
    hints: dict[str, Any] = {option: each.type for option, each in options.items()}
    hints |= {option: hints[option] | None for option in options if defaults[option] is None}
    hints |= {option: hints[option] | list[list[Any]] for option in options if option in MAPPINGS}
    hints["learner"] = str | Learner | dict[str, Any]

    def register(make: Factory) -> Factory:
        *named, _ = inspect.signature(make).parameters.values()
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        named += [inspect.Parameter(option, kind, annotation=hints[option]) for option in options]
        make.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
        make.__annotations__ = {each.name: each.annotation for each in named}
        Language.factory(name, default_config=defaults | own, func=make, **meta)
        return make

    return register


@factory(
    "linclass_ner",
    TaggerSettings(),
    {
        "threshold": None,
        "overwrite": False,
        "spans_key": None,
        "scorer": {"@scorers": "spacy.ner_scorer.v1"},
    },
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_tagger(
    nlp: Language,
    name: str,
    threshold: float | None,
    overwrite: bool,
    spans_key: str | None,
    scorer: Scorer | None,
    **settings: Any,
) -> Pipe:
    from spacy_linclass.pipeline.destination import Destination
    from spacy_linclass.pipeline.tagger import TaggerComponent

    read, destination = (
        TaggerSettings(**read_settings(nlp, settings)),
        Destination(overwrite, spans_key),
    )
    return TaggerComponent(nlp, name, read, threshold, destination, scorer)


CATEGORIZER_SCORE_WEIGHTS = {
    "cats_score": 1.0,
    **dict.fromkeys(["cats_score_desc", "cats_macro_auc", "cats_f_per_type"]),
    **{f"cats_{mean}_{measure}": None for mean in ("micro", "macro") for measure in "prf"},
}


@factory(
    "linclass_textcat",
    CategorizerSettings(),
    {"scorer": {"@scorers": "spacy.textcat_scorer.v2"}},
    assigns=["doc.cats"],
    default_score_weights=CATEGORIZER_SCORE_WEIGHTS,
)
def make_categorizer(nlp: Language, name: str, scorer: Scorer | None, **settings: Any) -> Pipe:
    from spacy_linclass.pipeline.categorizer import CategorizerComponent

    return CategorizerComponent(
        nlp, name, CategorizerSettings(**read_settings(nlp, settings)), scorer
    )


@factory(
    "linclass_textcat_multilabel",
    CategorizerSettings(),
    {"threshold": None, "scorer": {"@scorers": "spacy.textcat_multilabel_scorer.v2"}},
    fixed="multiclass",
    assigns=["doc.cats"],
    default_score_weights=CATEGORIZER_SCORE_WEIGHTS,
)
def make_multilabel_categorizer(
    nlp: Language, name: str, threshold: float | None, scorer: Scorer | None, **settings: Any
) -> Pipe:
    from spacy_linclass.pipeline.categorizer import MultilabelComponent

    one_vs_all = CategorizerSettings(multiclass="one_vs_all", **read_settings(nlp, settings))
    return MultilabelComponent(nlp, name, one_vs_all, threshold, scorer)
