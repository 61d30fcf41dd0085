"""The HTML templates. They escape every value, so users' text stays text."""

import colorsys
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from spacy_linclass.messages import counted, percent, short_name, shortened, visible

HUE_SEED = 16045
"""Chosen so that labels which often meet, such as PER, ORG, LOC and MISC, lie far apart."""

LIGHTNESSES = (0.82, 0.87)
"""Dark text has a contrast above 7 on any of these."""


def render(template: str, **values: Any) -> Markup:
    return Markup(_environment().get_template(f"{template}.html").render(values))


def macro(template: str, name: str) -> Callable[..., Markup]:
    found: Callable[..., Markup] = getattr(
        _environment().get_template(f"{template}.html").module, name
    )
    return found


def streamed(template: str, **values: Any) -> Iterator[str]:
    """A piece at a time, for a page whose values are generators."""
    return _environment().get_template(f"{template}.html").generate(values)


def colour_of(label: str) -> str:
    """It depends on the name alone, so it is the same on every page."""
    shade, hue = divmod(zlib.crc32(label.encode("utf-8", "replace"), HUE_SEED), 360)
    parts = colorsys.hls_to_rgb(hue / 360, LIGHTNESSES[shade % len(LIGHTNESSES)], 0.8)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("spacy_linclass.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        each.__name__: each
        for each in (colour_of, counted, percent, short_name, shortened, visible)
    }
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": ",:"}
    environment.filters["signed"] = "{:+.3f}".format
    return environment
