from pathlib import Path
from typing import Annotated

from typer import Argument

from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import Model, text_option
from spacy_linclass.pipeline.components import our_components
from spacy_linclass.storage.pipelines import (
    check_destination,
    load_pipeline,
    save_and_tell,
)


def compact(
    model: Model,
    output: Annotated[Path, Argument(help="The folder for the smaller pipeline.")],
    drop: Annotated[
        float | None, text_option("SHARE", "The share of the squared weights to drop; 0 for none.")
    ] = None,
) -> None:
    """Make a pipeline smaller for deployment.

    It loses its smallest weights and its training state, and still explains itself.

    Examples:
      linclass compact model small-model
    """
    check_destination(output)
    nlp = load_pipeline(model)
    for name, pipe in our_components(nlp).items():
        before = len(pipe.to_bytes())
        after = len((pipe.compact() if drop is None else pipe.compact(drop)).to_bytes())
        say(f"{name}: from {before / 1e6:.2f} MB to {after / 1e6:.2f} MB.")
    save_and_tell(nlp, output)
