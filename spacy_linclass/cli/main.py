"""The entry point, where a user's mistake becomes one line."""

import gc
import io
import signal
import sys
from collections import Counter
from itertools import takewhile

import typer
from thinc.api import ConfigValidationError

from spacy_linclass.cli.commands import COMMANDS, app_with
from spacy_linclass.cli.messages import printed_messages, say

REPEATABLE = (
    "--set",
    "--text-column",
    "--feature-column",
    "--unlabelled",
    "--corrections",
    "--code",
)
NOT_REGISTERED = ("[E893]", "[E002]")
"""spaCy's errors for a function and for a factory."""


def run(arguments: list[str]) -> int:
    """Return the exit status."""
    try:
        with printed_messages():
            _warn_of_repeats(arguments)
            app = app_with(next((word for word in arguments if word in COMMANDS), ""))
            return app(arguments or ["--help"], prog_name="linclass", standalone_mode=False) or 0
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except (ValueError, OSError, ImportError, ConfigValidationError) as error:
        say(f"Error: {_with_advice(_one_line(error))}")
        return 1
    except Exception as error:
        # Usage errors come from click or from typer's copy of it, depending on typer's version.
        if not hasattr(error, "format_message"):
            raise
        say(f"Error: {error.format_message()} Try --help.")
        return 2


def main() -> None:
    gc.set_threshold(100_000)  # rows and Docs hold few cycles, and the search for them is slow
    sys.setswitchinterval(1e-4)  # or a thread between two kernels waits 5 ms for the reader's GIL
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup has asked to ignore one
            signal.signal(number, _exit_in_order)
    sys.exit(run(sys.argv[1:]))


def _exit_in_order(number: int, _: object) -> None:
    """By an exception, so that files which are half written are removed, as after Ctrl-C."""
    sys.exit(128 + number)


def _warn_of_repeats(arguments: list[str]) -> None:
    words = takewhile(lambda word: word != "--", arguments)
    flags = Counter(word.partition("=")[0] for word in words if word.startswith("--"))
    for flag, times in flags.items():
        if times > 1 and flag not in REPEATABLE:
            say(f"Warning: {flag} is given {times} times, and only the last counts.")


def _with_advice(message: str) -> str:
    """Advise --code, in place of spaCy's list of all that is registered."""
    if not any(number in message for number in NOT_REGISTERED):
        return message
    problem = message.partition(". ")[0]
    return f"{problem}. If it is your own, give the file that registers it with --code FILE."


def _one_line(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, ConfigValidationError) and error.errors:
        return " ".join(f"`{each['loc'][-1]}`: {each['msg']}." for each in error.errors)
    return " ".join(filter(None, map(str.strip, str(error).splitlines())))
