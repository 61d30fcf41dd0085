"""--code: the user's registered functions, which a config may name."""

from pathlib import Path
from typing import Annotated

from spacy.util import import_file
from typer import Option

Code = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Python code that registers functions.", show_default=False),
]

NOT_REGISTERED = ("[E893]", "[E002]")
"""spaCy's errors for a function and for a factory."""


def import_code(files: list[Path] | None) -> None:
    for file in files or ():
        if not (file.is_file() and file.suffix == ".py"):
            raise ValueError(f"--code takes a Python file, and {file} is none.")
        try:
            import_file("python_code", file)
        except Exception as error:
            raise ValueError(f"--code {file} failed: {type(error).__name__}: {error}") from error


def with_advice(message: str) -> str:
    """Advise --code, in place of spaCy's list of all that is registered."""
    if not any(number in message for number in NOT_REGISTERED):
        return message
    problem = message.partition(". ")[0]
    return f"{problem}. If it is your own, give the file that registers it with --code FILE."
