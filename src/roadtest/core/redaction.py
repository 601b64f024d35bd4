"""Keeps secrets out of everything that is stored, printed or sent to a model."""

import base64
import html
import json
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from roadtest.core import jsonio

# A shorter value is replaced only as a whole word, or a PIN of "12" would eat into every number.
_SHORTEST_ANYWHERE = 4

# Test systems have passwords such as "admin", "test" and "password". So that those cannot damage
# a record or a schema, its own words stay: field names, the labels in these fields, and references
# to roadtest's code and to a run's files.
_WORD = re.compile(r"[A-Za-z_]+")
_LABELLED = frozenset(
    {"kind", "role", "status", "way", "source", "purpose", "topic", "type", "required"}
)
_REFERENCE = re.compile(r"roadtest(\.\w+)+:\w+|files/[0-9a-f]{24}\.\w+")
_SEALED = re.compile(r"\{=(\w+)\}")


class Redactor:
    """Replaces each known value, in any common encoding, with `{NAME}`."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self._names: dict[str, str] = {}
        self._values: dict[str, str] = {}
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
        self._values.setdefault(name, value)
        self._pattern = re.compile("|".join(parts))
        self._in_json = tuple(jsonio.dumps(s)[1:-1] for s in names if names[s] != s)

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda match: self._names[match[0]], text)

    def data(self, value: Any) -> Any:
        """A copy of JSON-like data with every text redacted."""
        return _each_text(value, self.text)

    def sealed(self, value: Any) -> Any:
        """Like `data`, but `unsealed` can undo it: a secret as it stands becomes `{=NAME}`."""

        def seal(match: re.Match[str]) -> str:
            name = self._names[match[0]][1:-1]
            return f"{{={name}}}" if self._values[name] == match[0] else f"{{{name}}}"

        pattern = self._pattern
        return _each_text(value, lambda text: pattern.sub(seal, text)) if pattern else value

    def unsealed(self, value: Any) -> Any:
        """A secret that is no longer set stays `{NAME}`."""

        def unseal(match: re.Match[str]) -> str:
            return self._values.get(match[1], f"{{{match[1]}}}")

        return _each_text(value, lambda text: _SEALED.sub(unseal, text))

    def found_in(self, encoded: bytes) -> bool:
        """Whether this JSON may hold a secret. Far quicker than `data`, and never wrongly False."""
        return any(spelling in encoded for spelling in self._in_json)


def _each_text(value: Any, change: Callable[[str], str], labelled: bool = False) -> Any:
    if isinstance(value, str):
        own = _REFERENCE.fullmatch(value) or (labelled and _WORD.fullmatch(value))
        return value if own else change(value)
    if isinstance(value, dict):
        return {
            _each_text(key, change, labelled=True): _each_text(item, change, key in _LABELLED)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [_each_text(item, change, labelled) for item in value]
    return value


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
