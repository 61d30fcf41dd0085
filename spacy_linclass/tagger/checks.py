"""Completing and checking the tagger's settings, and the combinations of them that make sense."""

from dataclasses import replace

from spacy_linclass.decoding.schemes import BIEWO, get_scheme
from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.attributes.lists import LIST_PREFIX
from spacy_linclass.features.templates.parsing import LABEL, PREVIOUS_LABEL, parse_templates
from spacy_linclass.learners.catalog import get_learner
from spacy_linclass.learners.checks import check_choice, checked_sample_weight
from spacy_linclass.messages import warn_ignored
from spacy_linclass.tagger.settings import (
    DEFAULT_TEMPLATES,
    EPOCHS,
    FORMAT_1_TEMPLATES,
    LEARNER_DEFAULTS,
    MISS_COSTS,
    TaggerSettings,
)
from spacy_linclass.training.settings import AUTO

OBJECTIVES = ("token", "sequence")
COMBINATIONS = """These work:
- decoder "greedy" or "viterbi" with objective "token": any learner, multiclass and scheme;
- decoder "viterbi" with objective "sequence": multiclass "joint", any learner but naive Bayes;
- decoder "boundary" with objective "token": multiclass "one_vs_all", any learner, with or without \
no_tag, and neither a scheme nor the template label[-1]."""


def checked(given: TaggerSettings) -> TaggerSettings:
    """A copy with the defaults filled in, in which each setting is spelled one way."""
    check_choice("decoder", given.decoder, ("greedy", "viterbi", "boundary"))
    check_choice("objective", given.objective, OBJECTIVES)
    check_choice("pairing", given.pairing, ("sum", "scan"))
    learner = get_learner(given.learner, LEARNER_DEFAULTS[given.objective])
    is_boundary = given.decoder == "boundary"
    settings = replace(given, learner=learner).completed(
        multiclass="one_vs_all" if is_boundary else "joint",
        epochs=EPOCHS[given.objective],
        miss_cost=MISS_COSTS[given.objective].get(learner.name, 1.0),
        word_lists={},
        augment=False if learner.counts_once else AUTO,  # the textbook's counts
    )
    settings.miss_cost = checked_sample_weight("miss_cost", settings.miss_cost)
    settings.no_tag = bool(settings.no_tag)
    settings.scheme = get_scheme(settings.scheme).name
    templates = parse_templates(settings.templates)
    settings.templates = list(map(str, templates))
    if is_boundary and tuple(given.templates) in (DEFAULT_TEMPLATES, FORMAT_1_TEMPLATES):
        settings.templates.remove(PREVIOUS_LABEL)
    for attribute in (term.attribute for template in templates for term in template.terms):
        if attribute != LABEL and get_attribute(attribute).needs_annotation:
            if given.augment:
                raise ValueError(
                    f"`augment` makes bare Docs, and the templates read `{attribute}`."
                )
            settings.augment = False
        name = attribute.removeprefix(LIST_PREFIX)
        if name != attribute and name not in settings.word_lists:
            raise ValueError(
                f"The templates read `{attribute}`, so give its file: "
                f'"word_lists": {{"{name}": "path"}}.'
            )
    if conflict := _conflict(settings):
        raise ValueError(f"{conflict} makes no sense. {COMBINATIONS}")
    return settings


def warn_of_unread_lists(settings: TaggerSettings) -> None:
    read = {term.attribute for each in parse_templates(settings.templates) for term in each.terms}
    for name in (name for name in settings.word_lists if LIST_PREFIX + name not in read):
        advice = f"no template reads it. Add {LIST_PREFIX}{name}[0] to the `templates`"
        warn_ignored(f"The list {name!r} in `word_lists`", advice)


def _conflict(settings: TaggerSettings) -> str | None:
    if settings.objective == "sequence":
        if settings.decoder != "viterbi":
            return f'Objective "sequence" with decoder "{settings.decoder}"'
        if settings.multiclass != "joint":
            return f'Objective "sequence" with multiclass "{settings.multiclass}"'
        if settings.learner.counts_once:
            return f'Objective "sequence" with learner "{settings.learner.name}"'
    if settings.decoder == "boundary":
        if settings.multiclass == "joint":
            return 'Decoder "boundary" with multiclass "joint"'
        if settings.scheme != BIEWO.name:
            return 'Decoder "boundary" with a scheme'
        if PREVIOUS_LABEL in settings.templates:
            return f'Decoder "boundary" with the template {PREVIOUS_LABEL}'
    elif settings.no_tag:
        return f'`no_tag` with decoder "{settings.decoder}"'
    return None
