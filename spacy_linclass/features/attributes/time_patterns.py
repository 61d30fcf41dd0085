"""What a clock time looks like, in words and in the signs of its tokens."""

import re
from functools import lru_cache

CUT_IN_THREE = (*"a.mp.m", "o", "'", "clock", "o", "\u2019", "clock")

# Patterns of the signs of tokens. A time has minutes or a word such as pm, and is not in a date.
HALF_DAY = r"(?:A|x\.m|h|N)"
TIME = rf"(?:[12][:.h][25](?::[25])?(?![./:][125d]){HALF_DAY}?|[12]{HALF_DAY}|T{HALF_DAY}?|N)"
BARE_HOUR = r"(?<!M)(?<![125d]-)[12]"
"""It can open a range, as in 2-3 pm, unless it is the day of a date, as in May 2 - 3 pm."""
RANGE_OR_TIME = re.compile(rf"(?<![125d][./:])(?:({TIME}|{BARE_HOUR})\.?-+({TIME})|({TIME}))")
ROLES = ("no", "from", "to", "alone")


@lru_cache(maxsize=10_000)
def roles_of(signs: bytes) -> bytes:
    """For each token, the number of its role."""
    roles = bytearray(len(signs))
    for match in RANGE_OR_TIME.finditer(signs.decode("ascii")):
        for role in range(1, len(ROLES)):
            roles[slice(*match.span(role))] = [role] * len(match[role] or "")
    return bytes(roles)
