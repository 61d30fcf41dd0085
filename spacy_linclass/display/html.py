"""The HTML templates. They escape every value, so users' text stays text."""

from collections.abc import Callable
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from spacy_linclass.display.colours import colour_of
from spacy_linclass.display.words import counted, percent, short_name, shortened, visible

CONTENT = "\0"
"""Stands in for the content of a page, which is written a piece at a time."""


def render(template: str, **values: Any) -> Markup:
    return Markup(_environment().get_template(f"{template}.html").render(values))


def macro(template: str, name: str) -> Callable[..., Markup]:
    found: Callable[..., Markup] = getattr(
        _environment().get_template(f"{template}.html").module, name
    )
    return found


def html_page(template: str, **values: Any) -> tuple[str, str]:
    """What stands before and after the content of a whole page."""
    opening, _, closing = str(render(template, content=CONTENT, **values)).rpartition(CONTENT)
    return opening, f"{closing}\n"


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
    environment.filters["signed"] = "{:+.3f}".format
    return environment
