"""Attention state of recent prompts, so that each turn reads only what is new."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

_MAX_BYTES = 1_500_000_000


@dataclass(frozen=True, slots=True, eq=False)
class _Entry:
    tokens: list[int]
    layers: list[tuple[Any, Any]]
    """Keys and values, with the tokens along the axis before the last."""

    def shared_with(self, tokens: list[int]) -> int:
        pairs = zip(self.tokens, tokens, strict=False)
        return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    @property
    def size(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.layers)


class PrefixCache:
    """Holds several prompts, since a simulated user and an agent take turns on one model."""

    def __init__(self, max_bytes: int = _MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._entries: list[_Entry] = []

    def longest(self, tokens: list[int]) -> tuple[int, list[tuple[Any, Any]]]:
        """How many of the first tokens are known, and their state."""
        best = max(self._entries, key=lambda entry: entry.shared_with(tokens), default=None)
        if best is None or not (count := best.shared_with(tokens)):
            return 0, []
        return count, [(k[..., :count, :], v[..., :count, :]) for k, v in best.layers]

    def keep(self, tokens: list[int], layers: list[tuple[Any, Any]]) -> None:
        self._entries = [e for e in self._entries if e.shared_with(tokens) < len(e.tokens)]
        self._entries.append(_Entry(tokens, layers))
        while len(self._entries) > 1 and sum(e.size for e in self._entries) > self._max_bytes:
            del self._entries[0]
