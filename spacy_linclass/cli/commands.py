"""The list of commands. It imports only the one that is called, so its help waits for nothing."""

import inspect
from importlib import import_module

import typer

COMMANDS = {
    "train": "Train a pipeline on labelled data, score it and save it.",
    "predict": "Apply a pipeline to texts. Any labels in them are ignored.",
    "evaluate": "Score a saved pipeline, or cross-validate.",
    "review": "Find wrong labels and common mistakes, or what to label next.",
    "explain": "Show why a text got its labels, or each label's top features.",
    "convert": "Write labelled data as a .spacy file, for `spacy train`.",
    "search": "Look for conjunctions that help the tagger.",
    "compact": "Make a pipeline smaller for deployment.",
}
"""Each is the function of that name in its own module, and has this as its first line."""

EXAMPLES = """\b
Examples:
  linclass train tickets.csv model
  linclass predict model new.csv --to csv
  linclass review tickets.csv --output review.html
  linclass explain model "My card has not arrived"
"""


def app_with(called: str) -> typer.Typer:
    app = typer.Typer(
        help="Train linear spaCy pipelines on your own files, apply them, and ask them why.",
        epilog=EXAMPLES,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, summary in COMMANDS.items():
        if name != called:
            app.command(name, help=summary)(lambda: None)
            continue
        command = getattr(import_module(f"{__package__}.{name}"), name)
        flattened = import_module(f"{__package__}.options").with_option_groups(command)
        description, _, examples = (inspect.getdoc(command) or "").partition("Examples:")
        app.command(help=description, epilog=f"\b\nExamples:{examples}")(flattened)
    return app
