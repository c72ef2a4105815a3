"""Filling in the templates."""

from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(name: str, filters: Mapping[str, Callable[..., Any]], /, **values: Any) -> str:
    """A web page escapes every value by itself. Other templates must do so with a filter."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=".html" in name,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters)
    return environment.get_template(name).render(values)
