"""The options that several commands share."""

import inspect
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from spacy.util import import_file
from typer import Argument, Option

from spacy_linclass.formats.catalog import FORMATS
from spacy_linclass.formats.files import read_lines
from spacy_linclass.formats.options import ReadOptions
from spacy_linclass.messages import check_characters, warn_ignored
from spacy_linclass.recipes.start import ModelChoice
from spacy_linclass.storage.files import check_apart


def text_option(metavar: str, description: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=description, show_default=False)


Data = Annotated[Path, Argument(help="Labelled data: a file, a folder, or - for standard input.")]
Precision = Annotated[
    float | None, text_option("SHARE", "Find the --threshold at which this share is right.")
]
Model = Annotated[str, Argument(help="A trained pipeline.")]
Lang = Annotated[str, Option(help="The language's code in spaCy.")]
Code = Annotated[list[Path] | None, text_option("FILE", "Python code that registers functions.")]
IdColumn = Annotated[str | None, text_option("COLUMN", "The one that holds ids. Default: id.")]


@dataclass
class InputFlags:
    """How to read texts."""

    format: Annotated[str | None, text_option("NAME", f"One of {', '.join(FORMATS)}.")] = None
    encoding: Annotated[str, Option(metavar="NAME", help="Such as cp1252 or utf-16.")] = "utf-8"
    text_column: Annotated[
        list[str] | None,
        text_option("COLUMN", "A name, or a number from 1. Repeat it to join several."),
    ] = None
    feature_column: Annotated[
        list[str] | None, text_option("COLUMN", "One whose cells are features. May be repeated.")
    ] = None
    header: Annotated[bool | None, Option(help="Whether a table's first row names columns.")] = None
    delimiter: Annotated[str | None, text_option("SIGN", "Between cells: , ; tab ...")] = None
    sheet: Annotated[str | None, text_option("SHEET", "A name, or a number from 1.")] = None
    lines: Annotated[
        bool | None, Option(help="Whether each line of plain or tagged text is a document.")
    ] = None

    def read_options(self) -> ReadOptions:
        texts = self.text_column
        values: dict[str, Any] = vars(self) | {
            "text_column": texts[0] if texts and not texts[1:] else texts
        }
        return ReadOptions(**values)


@dataclass
class DataFlags(InputFlags):
    """How to read texts and their labels."""

    label_column: Annotated[str | None, text_option("COLUMN", "A name, or a number from 1.")] = None
    label_separator: Annotated[str | None, text_option("SIGN", "Between labels in a cell.")] = None
    offsets: Annotated[str | None, text_option("UNIT", "Of spans: characters or utf-16.")] = None
    fields: Annotated[str | None, text_option("A,B", "The entity labels to keep.")] = None
    spans_key: Annotated[
        str | None, text_option("KEY", "Keep spans in doc.spans[KEY], where they may overlap.")
    ] = None
    corrections: Annotated[
        list[Path] | None, text_option("FILE", "A review's sheet to apply. May be repeated.")
    ] = None


@dataclass
class ModelFlags:
    """Which model to train."""

    lang: Lang = "en"
    vectors: Annotated[
        str | None, text_option("PIPELINE", "Use its word vectors, as en_core_web_lg's.")
    ] = None
    component: Annotated[str | None, text_option("NAME", "ner, textcat or textcat_multilabel.")] = (
        None
    )
    learner: Annotated[
        str | None, text_option("NAME", "svm (the default), logistic, perceptron or naive_bayes.")
    ] = None
    decoder: Annotated[
        str | None, text_option("NAME", "The tagger's: greedy (the default), viterbi or boundary.")
    ] = None
    objective: Annotated[
        str | None, text_option("NAME", "token or sequence. With viterbi, the default is sequence.")
    ] = None
    templates: Annotated[Path | None, text_option("FILE", "The tagger's, one on each line.")] = None
    set: Annotated[
        list[str] | None,
        text_option("NAME=VALUE", "Any other setting, as min_count=2 or learner.l2=0.001."),
    ] = None
    seed: Annotated[
        int | None, text_option("N", "Shuffles the data, and picks what is held out. Default: 0.")
    ] = None

    def choice(self) -> ModelChoice:
        names = ("learner", "decoder", "objective")
        chosen: dict[str, Any] = {
            name: value.lower() for name in names if (value := getattr(self, name))
        }
        if self.templates:
            chosen["templates"] = list(filter(None, read_lines(self.templates)))
        flags = chosen | {"seed": self.seed, "vectors": bool(self.vectors) or None}
        given = {name: (value, f"--{name}") for name, value in flags.items() if value is not None}
        for assignment in self.set or ():
            name, setting = _setting(assignment)
            earlier, flag = given.get(name, (setting, ""))
            if earlier != setting:
                warn_ignored(f"`{name}` from {flag}", f"--set {assignment} overrides it")
            chosen[name], given[name] = setting, (setting, f"--set {assignment}")
        return ModelChoice(self.lang, self.vectors, self.component, _nested(chosen), self.seed)


def _setting(assignment: str) -> tuple[str, Any]:
    name, is_assigned, text = assignment.partition("=")
    if not is_assigned:
        raise ValueError(f"--set takes NAME=VALUE, such as min_count=2, not {assignment!r}.")
    value: Any = text.strip()
    with suppress(ValueError):
        value = json.loads(value.lower() if value.lower() in ("true", "false") else value)
    name, dot, key = name.strip().partition(".")
    if name == "learner":  # the keys of other blocks are labels, which may hold a dash
        key = key.replace("-", "_")
    return name.replace("-", "_") + dot + key, value


def _nested(settings: dict[str, Any]) -> dict[str, Any]:
    """`learner.l2` is a key of `learner`, beside its name."""
    result = {name: value for name, value in settings.items() if "." not in name}
    for path in (name for name in settings if "." in name):
        name, _, key = path.partition(".")
        block = result.get(name, {})
        if name == "learner" and isinstance(block, str):
            block = {"name": block}
        if not isinstance(block, dict):
            raise ValueError(f"--set {path} cannot be given beside {name}={block}.")
        result[name] = block | {key: settings[path]}
    return result


def _import_code(file: Path) -> None:
    if not (file.is_file() and file.suffix == ".py"):
        raise ValueError(f"--code takes a Python file, and {file} is none.")
    try:
        import_file("python_code", file)
    except Exception as error:
        raise ValueError(f"--code {file} failed: {type(error).__name__}: {error}") from error


def _check_argument(name: str, value: Any) -> None:
    """Bytes that are not UTF-8 arrive as surrogates. Only a file's name may hold them."""
    for each in value if isinstance(value, list | tuple) else [value]:
        if isinstance(each, str) and not os.path.exists(each):
            check_characters(each, f"The argument `{name.replace('_', '-')}`")


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give typer each field of a dataclass parameter as an option of its own.

    Every command builds or loads a pipeline, so each gets --code too.
    """
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def flattened(code: Code, **values: Any) -> None:
        for name, value in values.items():
            _check_argument(name, value)
        for file in code or ():
            if output := values.get("output"):
                check_apart(output, file)
            _import_code(file)
        for name, group in groups.items():
            values[name] = group(**{member: values.pop(member) for member in members[name]})
        command(**values)

    flat = [p for name, p in own.items() if name not in groups]
    flat += [p for parameters in members.values() for p in parameters.values()]
    flat += [
        inspect.Parameter("code", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Code)
    ]
    flat = [p.replace(kind=p.KEYWORD_ONLY) for p in flat]
    flattened.__name__ = command.__name__
    flattened.__annotations__ = {p.name: p.annotation for p in flat}
    flattened.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    return flattened
