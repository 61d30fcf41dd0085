import re
from collections.abc import Callable

AFFIX: re.Pattern[str]
WORD_ATTRIBUTES: tuple[str, ...]
FLAGS: dict[str, Callable[[str], bool]]
SPACE_FLAGS: dict[str, Callable[[str], bool]]

SPECIAL_SPACES: tuple[str, ...]

def is_oddly_spaced(text: str) -> bool: ...
def plain(text: str) -> str: ...
def word_function(name: str) -> Callable[[list[str]], list[object]] | None: ...

EMPTY_LINE: str
