"""TestBench's rich text fields, which hold people's HTML and the blocks that agents own."""

import hashlib
import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser

_BODY_START = re.compile(r"<body\b[^>]*>", re.IGNORECASE)
_BODY_END = re.compile(r"</body\s*>", re.IGNORECASE)
_WRAPPERS = re.compile(r"</?(?:html|body)\b[^>]*>", re.IGNORECASE)
_DIV = re.compile(r"<div\b[^>]*>|</div\s*>", re.IGNORECASE)
_MARK = re.compile(r"""data-roadtest=["']([^"']*) ([0-9a-f]{12})["']""")
_UNSHOWN = ("script", "style", "head", "title")
_BREAKS = ("br", "p", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def escape_html(text: str) -> str:
    """Text as HTML that shows it as it is, line breaks included."""
    return html.escape(_CONTROLS.sub("", text)).replace("\r\n", "\n").replace("\n", "<br/>")


def strip_html_body_tags(text: str) -> str:
    return _WRAPPERS.sub("", text)


def as_document(markup: str) -> str:
    if (start := _BODY_START.search(markup)) and not start[0].endswith("/>"):
        return markup
    return f"<html><body>{strip_html_body_tags(markup)}</body></html>"


def body_of(markup: str) -> str:
    start, end = _body_span(markup := as_document(markup))
    return markup[start:end]


def visible_text(markup: str) -> str:
    """What a reader sees of a document or a fragment, one paragraph a line."""
    reader = _TextReader()
    reader.feed(markup)
    reader.close()
    lines = (" ".join(line.split()) for line in "".join(reader.parts).split("\n"))
    return "\n".join(line for line in lines if line)


def extract_text_from_html_body(html: str) -> str:
    """Empty for a fragment without a `body`."""
    return visible_text(body_of(html)) if _BODY_START.search(html) else ""


def with_block(document: str, owner: str, content: str | None, *, on_top: bool = False) -> str:
    """The document with `owner`'s block set to `content`, or removed. All else stays as it is.

    A block that a person has typed into is theirs from then on, and stays too.
    """
    document = as_document(document)
    owner = html.escape(owner)
    block = content and f'<div data-roadtest="{owner} {_digest(content)}">{content}</div>'
    spans = [(start, end) for name, start, end in _blocks(document) if name == owner]
    if not spans:
        position = _body_span(document)[0 if on_top else 1]
        spans = [(position, position)]
    for start, end in reversed(spans):
        first = start == spans[0][0]
        document = document[:start] + ((first and block) or "") + document[end:]
    return document


def _blocks(document: str) -> Iterator[tuple[str, int, int]]:
    """The owner, start and end of each block that is still as it was written."""
    opened: list[re.Match[str]] = []
    for tag in _DIV.finditer(document):
        if not tag[0].startswith("</"):
            opened.append(tag)
        elif opened:
            start = opened.pop()
            mark = _MARK.search(start[0])
            if mark and mark[2] == _digest(document[start.end() : tag.start()]):
                yield mark[1], start.start(), tag.end()


def _digest(content: str) -> str:
    # Of what is shown, since TestBench's editor reformats the markup around it.
    shown = "".join(visible_text(content).split()) + str(content.lower().count("<img"))
    return hashlib.sha256(shown.encode(errors="replace")).hexdigest()[:12]


def _body_span(document: str) -> tuple[int, int]:
    start = next(_BODY_START.finditer(document)).end()
    ends = [tag.start() for tag in _BODY_END.finditer(document, start)]
    return start, ends[-1] if ends else len(document)


class _TextReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open = dict.fromkeys((*_UNSHOWN, "pre"), False)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._passed(tag, True)

    def handle_endtag(self, tag: str) -> None:
        self._passed(tag, False)

    def handle_data(self, data: str) -> None:
        if not any(self._open[tag] for tag in _UNSHOWN):
            self.parts.append(data if self._open["pre"] else data.replace("\n", " "))

    def _passed(self, tag: str, opens: bool) -> None:
        if tag in self._open:
            self._open[tag] = opens
        elif tag == "body":
            self._open["head"] = False
        self.parts.append("\n" if tag in _BREAKS else " " if tag in ("td", "th") else "")
