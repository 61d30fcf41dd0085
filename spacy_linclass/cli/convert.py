from pathlib import Path
from typing import Annotated

from spacy.tokens import DocBin
from typer import Argument

from spacy_linclass.cli.messages import say
from spacy_linclass.cli.options import Data, DataFlags, Lang
from spacy_linclass.cli.outputs import check_output
from spacy_linclass.data.gold import check_alignment
from spacy_linclass.data.keys import ORIGIN
from spacy_linclass.pipeline.setup import blank_pipeline
from spacy_linclass.recipes.reading import gold_docs
from spacy_linclass.storage.files import opened


def convert(
    data: Data,
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    reading: DataFlags,
    lang: Lang = "en",
) -> None:
    """Write labelled data as a .spacy file, for `spacy train`.

    Examples:
      linclass convert tickets.csv train.spacy
      linclass convert old.conll train.spacy --encoding latin-1
    """
    if output.suffix != ".spacy":
        raise ValueError(f"spaCy reads only files that end in .spacy, and {output} does not.")
    check_output(output, data, *reading.corrections or ())
    docs = gold_docs(
        [data], blank_pipeline(lang), reading.read_options(), keep_tokens=True, may_be_partial=True
    )
    check_alignment(docs)
    for doc in docs:  # the file may be shared, and should not name the user's folders
        ORIGIN.clear(doc)
    with opened(output) as file:
        file.write(DocBin(docs=docs, store_user_data=True).to_bytes())
    say(f"Wrote {output}.")
