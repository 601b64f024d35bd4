"""Keeps secrets out of everything that is stored, printed or sent to a model."""

import base64
import html
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from roadtest.core import jsonio

# A shorter value is replaced only as a whole word, or a PIN of "12" would eat into every number.
_SHORTEST_ANYWHERE = 4


class Redactor:
    """Replaces each known value, in any common encoding, with `{NAME}`."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self._names: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        self._in_json: tuple[bytes, ...] = ()
        self.update(values or {})

    def update(self, values: Mapping[str, str]) -> None:
        for name, value in values.items():
            self.add(name, value)

    def add(self, name: str, value: str) -> None:
        if not value.strip() or value in self._names:
            return
        names = {**dict.fromkeys(_spellings(value), f"{{{name}}}"), **self._names}
        # Placeholders match themselves, so that a second pass leaves them alone.
        names[f"{{{name}}}"] = f"{{{name}}}"
        parts = (
            re.escape(s) if len(s) >= _SHORTEST_ANYWHERE else rf"(?<!\w){re.escape(s)}(?!\w)"
            for s in sorted(names, key=len, reverse=True)
        )
        self._names = names
        self._pattern = re.compile("|".join(parts))
        self._in_json = tuple(jsonio.dumps(s)[1:-1] for s in names if names[s] != s)

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda match: self._names[match[0]], text)

    def data(self, value: Any) -> Any:
        """A copy of JSON-like data with every text redacted."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.data(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        return value

    def found_in(self, encoded: bytes) -> bool:
        """Whether this JSON may hold a secret. Far quicker than `data`, and never wrongly False."""
        return any(spelling in encoded for spelling in self._in_json)


def _spellings(value: str) -> set[str]:
    raw = value.encode(errors="replace")
    in_urls = {quote(raw, safe=safe) for safe in ("", "/", "!*'()", "!#$&'()*+,/:;=?@[]")}
    in_urls |= {quote_plus(raw), quote_plus(raw, safe="*").replace("~", "%7E")}
    in_json = {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}
    spellings = {
        value,
        value.strip(),
        repr(value)[1:-1],
        *in_urls,
        *(re.sub("%[0-9A-F]{2}", lambda match: match[0].lower(), url) for url in in_urls),
        *in_json,
        *(text.replace("/", "\\/") for text in in_json),
        *(json.dumps(text)[1:-1] for text in in_json),
        html.escape(value),
        html.escape(value, quote=False),
        html.escape(value).replace("&#x27;", "&#39;").replace("&quot;", "&#34;"),
    }
    if len(raw) >= 2 * _SHORTEST_ANYWHERE:
        spellings.add(base64.b64encode(raw).decode().rstrip("="))
    return spellings
