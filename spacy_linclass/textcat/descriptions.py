"""A categorizer's features in words."""

from collections.abc import Sequence

from spacy_linclass.features.attributes.descriptions import describe_value, quoted
from spacy_linclass.features.documents.columns import COLUMN
from spacy_linclass.features.documents.extras import EXTRA
from spacy_linclass.features.tokens.lexicon import END, START
from spacy_linclass.linear.embeddings import VECTOR
from spacy_linclass.linear.feature_table import BIAS
from spacy_linclass.messages import percent

AVERAGE_TEXT = f"{VECTOR}=<average text>"
STARTING_SCORE = "The starting score"


def describe(feature: str, attribute: str, words: Sequence[str] = ()) -> tuple[str, str]:
    """The feature in words, and its family. `attribute` is what the word n-grams are made of, and
    `words` are those that the feature was read from."""
    template, _, value = feature.partition("=")
    if feature == BIAS:
        return "how common each label is, whatever the text", STARTING_SCORE
    if feature == AVERAGE_TEXT:
        return "the meaning of an average text, taken away", STARTING_SCORE
    if template == VECTOR:
        return f"the meaning of {quoted([value])}", "Meanings of other words"
    if template == "chars":
        return _characters(value, words), "Parts of other words"
    if template.partition("/skip")[0] == attribute:
        family = "Other phrases" if " " in value else "Other words"
        return _ngram(value.split(" "), attribute, template.partition("/skip")[2]), family
    if template == EXTRA:
        return f"your function gives {quoted([value])}", "Your own features"
    return (
        f"the column {template.removeprefix(COLUMN)} holds {quoted([value])}",
        "The other columns",
    )


def _characters(text: str, words: Sequence[str]) -> str:
    """< and > mark the edges of a word. The word is named if it is the only one, and longer."""
    opens, closes = text.startswith("<"), text.endswith(">")
    if not (letters := text[opens : len(text) - closes]):
        return f"the {'start' if opens else 'end'} of any word"
    if opens and closes:
        return f"the whole spelling of {quoted([letters])}"
    word = quoted(words[:1]) if len(set(words)) == 1 and words[0] != letters else "a word"
    verb = "starts with" if opens else "ends in" if closes else "contains"
    return f"{word} {verb} {quoted([letters])}"


def _ngram(values: list[str], attribute: str, n_skipped: str) -> str:
    words = [value for value in values if value not in (START, END)]
    unit = "" if attribute == "lower" else f" (by {attribute})"
    if not words:
        return "the text is very short"
    if n_skipped and len(words) == 1:
        side = "start" if values[0] == START else "end"
        return f"{quoted(words)} is word {int(n_skipped) + 1} from the {side}{unit}"
    if n_skipped:
        gap = "a word" if n_skipped == "1" else f"{n_skipped} words"
        return f"{quoted(values[:1])}, {gap}, then {quoted(values[1:])}{unit}"
    if values[1:]:
        opens, closes = values[0] == START, values[-1] == END
        verb = ("has", "starts with", "ends in", "is just")[opens + 2 * closes]
        return f"the text {verb} {quoted(words)}{unit}"
    return describe_value(attribute, "a word", values[0]) if unit else f"the word {quoted(words)}"


def label_verdict(label: str, runner_up: str | None, lead: float, confidence: float) -> str:
    """For a categorizer that picks one label. `confidence` is that of the label it picks."""
    sure = f"{percent(confidence)} confidence"
    if runner_up is None:
        return f"{label} is the model's only label."
    if lead >= 0:
        return f"{label} leads with {sure}. Second comes {runner_up}, {lead:.3f} behind."
    return f"{label} trails {runner_up} by {-lead:.3f}. The answer is {runner_up}, with {sure}."


def independent_verdict(label: str, probability: float, threshold: float) -> str:
    outcome = "applies" if probability >= threshold else "does not apply"
    return (
        f"{label} {outcome}: its probability is {percent(probability)}, "
        f"and the threshold is {percent(threshold)}."
    )
