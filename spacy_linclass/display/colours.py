"""A colour for each label. It depends on the name alone, so it is the same on every page."""

import colorsys
import zlib

SEED = 16045
"""Chosen so that labels which often meet, such as PER, ORG, LOC and MISC, lie far apart."""

LIGHTNESSES = (0.82, 0.87)
"""Dark text has a contrast above 7 on any of these."""


def colour_of(label: str) -> str:
    shade, hue = divmod(zlib.crc32(label.encode("utf-8", "replace"), SEED), 360)
    parts = colorsys.hls_to_rgb(hue / 360, LIGHTNESSES[shade % len(LIGHTNESSES)], 0.8)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
