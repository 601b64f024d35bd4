"""TestBench's rich text."""

from roadtest.testbench.richtext import as_document as add_html_body_tags
from roadtest.testbench.richtext import (
    escape_html,
    extract_text_from_html_body,
    strip_html_body_tags,
    visible_text,
)

__all__ = [
    "add_html_body_tags",
    "build_disclaimer_html",
    "escape_html",
    "extract_text_from_html_body",
    "has_visible_text",
    "strip_html_body_tags",
]


def build_disclaimer_html(disclaimer_text: str) -> str:
    return f"<p><small>{disclaimer_text}</small></p>"


def has_visible_text(html: str) -> bool:
    return bool(visible_text(html))
