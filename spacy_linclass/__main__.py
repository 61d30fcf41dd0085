"""`linclass`, and `python -m spacy_linclass`."""

import sys

from spacy_linclass.cli.commands import app_with


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        app_with("")(["--help"], prog_name="linclass")
    else:
        from spacy_linclass.cli import main  # which waits for spaCy

        main.main()


if __name__ == "__main__":
    main()
