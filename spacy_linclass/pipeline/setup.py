"""A pipeline that suits some data."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.data.categories import are_exclusive
from spacy_linclass.data.cells import columns_read
from spacy_linclass.data.gold import check_alignment, check_gold_key, gold_key, spans_in
from spacy_linclass.messages import warn_ignored
from spacy_linclass.pipeline.host.config import encoded
from spacy_linclass.pipeline.host.earlier import STOCK_TAGGERS

TAGGER, EXCLUSIVE, MULTILABEL = "linclass_ner", "linclass_textcat", "linclass_textcat_multilabel"
FACTORIES = (TAGGER, EXCLUSIVE, MULTILABEL)


def blank_pipeline(lang: str = "en", *, vectors: str | Path | None = None) -> Language:
    """With our tokenizer, unless the language has a segmenter of its own, as Chinese has.

    `vectors` is the name or the folder of a pipeline whose static vectors go into the vocab.
    """
    nlp = _blank(lang)
    if vectors is not None:
        _load_vectors(nlp, vectors)
    return nlp


def _load_vectors(nlp: Language, name: str | Path) -> None:
    is_package = isinstance(name, str) and name.isidentifier() and spacy.util.is_package(name)
    if not (is_package or (Path(name) / "meta.json").is_file()):
        raise ValueError(
            f"The vectors {str(name)!r} are neither an installed pipeline nor a pipeline's folder. "
            "`spacy download en_core_web_lg` installs one, and `spacy init vectors` makes one."
        )
    folder = spacy.util.get_package_path(str(name)) if is_package else Path(name)
    components = spacy.util.load_meta(folder / "meta.json").get("components", [])
    source = spacy.load(name, exclude=[*components, "lookups"])
    if not source.vocab.vectors.size:
        raise ValueError(f"The pipeline {name} has no word vectors. Try en_core_web_lg or _md.")
    nlp.vocab.vectors = source.vocab.vectors
    for lexeme in nlp.vocab:  # those that the tokenizer has made already
        lexeme.rank = nlp.vocab.vectors.key2row.get(lexeme.orth, spacy.util.OOV_RANK)


def _blank(lang: str) -> Language:
    try:
        language = spacy.util.get_lang_class(lang)
    except ImportError:
        raise ValueError(f"spaCy has no language {lang!r}. Use a code such as en or xx.") from None
    if language.default_config["nlp"]["tokenizer"]["@tokenizers"] != "spacy.Tokenizer.v1":
        return spacy.blank(lang)
    tokenizer = {"@tokenizers": "spacy_linclass.Tokenizer.v1"}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


def add_components(
    nlp: Language,
    docs: Sequence[Doc],
    *,
    factory: str | None = None,
    config: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> list[str]:
    """Add `factory`, or else what the gold of the Docs calls for: a tagger, a categorizer or both.

    Each takes those settings of `config` that it has. Where the vocab has vectors, they use them.
    Return their names: `name`, or else the factory's, with a number if that is taken.
    """
    if factory is None or _factory_named(factory) == TAGGER:
        check_alignment(docs)
    spans_key = (config or {}).get("spans_key")
    factories = _called_for(docs, spans_key) if factory is None else [_factory_named(factory)]
    if name is not None and factories[1:]:
        raise ValueError(
            f"The data calls for {' and '.join(factories)}, and {name!r} can name only one. "
            "Choose it with --component (`factory`)."
        )
    known = {each: nlp.get_factory_meta(each).default_config or {} for each in factories}
    for setting in config or ():
        if not any(setting in settings for settings in known.values()):
            valid = ", ".join(dict.fromkeys(key for keys in known.values() for key in keys))
            raise ValueError(
                f"`{setting}` is no setting of {' or '.join(factories)}. Use: {valid}."
            )
    text, features = map(list, columns_read(docs))
    config = encoded({"text_columns": text, "feature_columns": features, **(config or {})})
    if nlp.vocab.vectors.size and not _is_naive_bayes(config):
        config.setdefault("vectors", True)
    if TAGGER in factories:
        check_gold_key(docs, spans_key)
        config.setdefault("spans_key", gold_key(docs, None))
    names = [name or _free_name(nlp, each) for each in factories]
    for each, own_name in zip(factories, names, strict=True):
        settings = {k: v for k, v in config.items() if k in known[each]}
        before = _blocking_component(nlp, settings) if each == TAGGER else None
        nlp.add_pipe(each, own_name, before=before, config=settings)
    return names


def with_implied_settings(config: Mapping[str, Any]) -> dict[str, Any]:
    """What one setting asks of another, for those who do not spell out a whole config.

    Only a sequence objective makes scores that add up along a path, and naive Bayes has none.
    """
    if _is_naive_bayes(config) and "epochs" in config:
        warn_ignored(f"--set epochs={config['epochs']}", "naive Bayes counts each document once")
    if "pairing" in config and config.get("decoder") != "boundary":
        warn_ignored(
            f"--set pairing={config['pairing']}", "only --decoder boundary pairs starts with ends"
        )
    if config.get("objective") == "sequence":
        return {**config, "decoder": config.get("decoder", "viterbi")}
    if config.get("decoder") == "viterbi" and not _is_naive_bayes(config):
        return {**config, "objective": config.get("objective", "sequence")}
    return dict(config)


def _is_naive_bayes(config: Mapping[str, Any]) -> bool:
    """However the learner is spelled: by name, as a block, or as a registered function."""
    return "naive" in str(config.get("learner")).lower()


def _free_name(nlp: Language, factory: str) -> str:
    names = chain([factory], (f"{factory}_{number}" for number in count(2)))
    return next(name for name in names if name not in nlp.component_names)


def _blocking_component(nlp: Language, settings: Mapping[str, Any]) -> str | None:
    """spaCy's entity recognizer, which leaves a later tagger little, but works round an earlier."""
    if settings.get("overwrite") or settings.get("spans_key"):
        return None
    return next((x for x in nlp.component_names if nlp.pipe_factories[x] in STOCK_TAGGERS), None)


def _called_for(docs: Sequence[Doc], spans_key: str | None) -> list[str]:
    check_gold_key(docs, spans_key)
    key = gold_key(docs, spans_key)
    factories = [TAGGER] * any(spans_in(doc, key) for doc in docs)
    if labels := {label for doc in docs for label in doc.cats}:
        is_exclusive = are_exclusive(doc.cats for doc in docs if doc.cats)
        if is_exclusive and len(labels) == 1:
            raise ValueError(f"Every document has the label {labels.pop()!r}. Training needs two.")
        factories.append(EXCLUSIVE if is_exclusive else MULTILABEL)
    if not factories:
        raise ValueError("The data has neither an entity nor a category to learn.")
    return factories


def _factory_named(name: str) -> str:
    factory = "linclass_" + name.lower().replace("-", "_").removeprefix("linclass_")
    if factory not in FACTORIES:
        raise ValueError(f"Unknown component {name!r}. Use ner, textcat or textcat_multilabel.")
    return factory
