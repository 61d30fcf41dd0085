"""The HTML templates. They escape every value, so users' text stays text."""

from functools import cache
from typing import Any

import jinja2

CONTENT = "\0"
"""Stands in for the content of a page, which is written a piece at a time."""


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.html").render(values)


def html_page(title: str) -> tuple[str, str]:
    """What stands before and after the content of a whole page."""
    opening, _, closing = render("page", title=title, content=CONTENT).rpartition(CONTENT)
    return opening, f"{closing}\n"


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("spacy_linclass.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
