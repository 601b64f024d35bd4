"""Secrets in text that was read by OCR, which may have misread, split or cut them."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

_LOOK_ALIKE = str.maketrans("0o1il|!5s8b2z", "oolllllssbbzz", " ")
_SHORTEST_FUZZY = 6
_TELLING_PIECE = 10


def without_secrets(words: str, secrets: Mapping[str, str]) -> str:
    """With `{NAME}` for each stretch that is much like a secret, or is a long piece of one."""
    for name, secret in secrets.items():
        words = _without(words, secret, f"{{{name}}}")
    return words


def _without(words: str, secret: str, placeholder: str) -> str:
    if not (span := _span_like(words, secret, placeholder)):
        return words
    found = words[span[0] : span[1]]
    before, after = (_without(w, secret, placeholder) for w in (words[: span[0]], words[span[1] :]))
    return before + (found if _is_only_its_word(found, secret) else placeholder) + after


def _is_only_its_word(found: str, secret: str) -> bool:
    """The label "Password" is much like the secret `password1`, and has to stay readable."""
    word = found.rstrip("!").casefold()
    short = word.isalpha() and len(word) < _TELLING_PIECE
    return short and not secret.isalpha() and word in re.findall(r"[^\W\d_]+", secret.casefold())


def _span_like(words: str, secret: str, placeholder: str) -> tuple[int, int] | None:
    wanted = "".join(map(_shape, secret))
    if len(wanted) < _SHORTEST_FUZZY:
        return None
    words = words.replace(placeholder, "\0" * len(placeholder))
    places = [place for place, character in enumerate(words) if character != " "]
    seen = "".join(_shape(words[place]) for place in places)
    longest = SequenceMatcher(None, seen, wanted, autojunk=False).find_longest_match()
    start = max(0, longest.a - longest.b - 1)
    near = seen[start : longest.a - longest.b + len(wanted) + 1]
    blocks = SequenceMatcher(None, near, wanted, autojunk=False).get_matching_blocks()[:-1]
    if sum(block.size for block in blocks) >= 0.8 * len(wanted):
        first, last = start + blocks[0].a, start + blocks[-1].a + blocks[-1].size
    elif longest.size >= _TELLING_PIECE:
        first, last = longest.a, longest.a + longest.size
    else:
        return None
    return places[first], places[last - 1] + 1


def _shape(character: str) -> str:
    return character.lower()[:1].translate(_LOOK_ALIKE)
