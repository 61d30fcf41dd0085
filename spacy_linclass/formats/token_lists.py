"""Parallel lists of tokens and tags, as Hugging Face data sets have them."""

from typing import Any

from spacy_linclass.data.origin import Origin
from spacy_linclass.formats.columns import LABEL_NAMES
from spacy_linclass.formats.drafts import BadRow, JsonRow, key_of
from spacy_linclass.formats.source import Source

TOKEN_KEYS = ("tokens", "words", "token", "text", "sentence")
TAG_KEYS = ("ner_tags", "ner", "ner_labels", "bio_tags", "tags", "labels", "label")


def tokens_of(row: JsonRow, source: Source) -> list[str] | None:
    lists = {key: value for key, value in row.items() if _are_strings(value)}
    key = key_of(lists, source.text_column, TOKEN_KEYS)
    return None if key is None else lists[key]


def tag_key(row: JsonRow, tokens: list[str], source: Source) -> str | None:
    """Tags by name are taken before tags by number. Beside a text, `labels` may be categories."""
    lists = {key: value for key, value in row.items() if isinstance(value, list)}
    given = source.options.label_column
    named = {key: value for key, value in lists.items() if _are_strings(value)}
    key = key_of(named, given, TAG_KEYS) or key_of(lists, given, TAG_KEYS)
    if key is None or any(isinstance(tag, list | dict) for tag in row[key]):
        return None
    tags = row[key]
    has_signs = any(tag == "O" or str(tag).startswith(("B-", "I-")) for tag in tags)
    if not has_signs and isinstance(row.get(key_of(row, given, LABEL_NAMES) or ""), str | int):
        return None  # the row has a category, and these may be parts of speech
    is_by_token = len(tags) == len(tokens) and len(set(tags)) < len(tags)
    has_text = any(isinstance(row.get(name), str) for name in TOKEN_KEYS)
    return key if key in TAG_KEYS[:4] or has_signs or is_by_token or not has_text else None


def tags_of(row: JsonRow, key: str, tokens: list[str], origin: Origin) -> list[str]:
    tags = row[key]
    if len(tags) != len(tokens):
        raise BadRow(f"the row has {len(tokens)} tokens but {len(tags)} tags")
    if None in tags:
        raise BadRow("the row has a token without a tag")
    if all(str(tag).isdecimal() for tag in tags) or not _are_strings(tags):
        raise ValueError(
            f"{origin}: {key!r} holds numbers, and the file does not say which tags they stand "
            f"for. Save names such as B-PER in their place. A Hugging Face data set has them in "
            f"features[{key!r}].feature.names."
        )
    return list(tags)


def _are_strings(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(x, str) for x in value)
