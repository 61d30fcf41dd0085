"""Check what `spacy project assets` fetched."""

from wasabi import msg

from scripts.seminars import DOWNLOAD, fail, load_corpus


def main() -> None:
    if not DOWNLOAD.exists():
        fail(
            f"The download did not arrive at {DOWNLOAD}.",
            "Try again, or get the archive another way and run `make demo CORPUS=path`.",
        )
    if not load_corpus(str(DOWNLOAD)).is_cmu:
        fail(
            "The download holds announcements, but not the CMU corpus as it is published.",
            f"`make demo` will use it all the same, unless you delete {DOWNLOAD}.",
        )
    msg.good("The corpus is complete. `make demo` will use it.")


if __name__ == "__main__":
    main()
