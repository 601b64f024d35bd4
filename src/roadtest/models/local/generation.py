"""Producing a reply token by token. Import this on the embedded models' thread only."""

import inspect
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import llguidance
import llguidance.hf
import torch
from transformers import DynamicCache

from roadtest.core.errors import ProviderError
from roadtest.models.base import Reply, Usage
from roadtest.models.local.prefix_cache import PrefixCache
from roadtest.models.local.runtime import load

_CHUNK = 512
_TOKENS_TO_CLOSE = 200
"""How far past its limit JSON may run while it is being closed."""


@lru_cache(maxsize=2)  # a simulated user and an agent may each have their own
def generator_in(folder: Path) -> "Generator":
    return Generator(*load(folder, "AutoModelForCausalLM"))


class Generator:
    def __init__(self, tokenizer: Any, network: Any) -> None:
        if not tokenizer.chat_template:
            raise ProviderError(
                f"{tokenizer.name_or_path} has no chat template. Choose an instruction-tuned model."
            )
        self._tokenizer = tokenizer
        self._network = network
        self._scores: Any = None
        self._prefixes = PrefixCache()
        # transformers renamed this argument within version 5.
        renamed = "cache" in inspect.signature(network.forward).parameters
        self._state_argument = "cache" if renamed else "past_key_values"
        ends = network.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._closers = [tokenizer.encode(mark, add_special_tokens=False)[-1] for mark in '"]},']

    def generate(
        self,
        messages: list[dict[str, str]],
        *,
        grammars: list[str],
        temperature: float,
        max_tokens: int,
        seed: int | None,
    ) -> Reply:
        tokens = self._prompt(messages, max_tokens)
        start = len(tokens)
        matchers = [self._matcher(grammar) for grammar in grammars]
        random = torch.Generator().manual_seed(torch.Generator().seed() if seed is None else seed)
        reused, layers = self._prefixes.longest(tokens[:-1])
        state = DynamicCache()
        for index, (keys, values) in enumerate(layers):
            state.update(keys, values, index)

        matcher = self._likelier(matchers, tokens, state) if matchers else None
        truncated = False
        for written in range(max_tokens + _TOKENS_TO_CLOSE):
            if matcher:
                # What the grammar dictates is read in one go, which is far quicker than writing it.
                matcher.consume_tokens(dictated := matcher.compute_ff_tokens())
                tokens += dictated
                if matcher.is_stopped():
                    break
            truncated = written >= max_tokens
            if truncated and (not matcher or matcher.is_accepting()):
                break
            scores = self._read(tokens, state)
            if matcher:
                scores = self._within(matcher, scores, closing=truncated)
            token = _choose(scores, temperature, random)
            if token in self._ends:
                break
            tokens.append(token)
            if matcher:
                matcher.consume_token(token)
        if matcher and not matcher.is_accepting():
            problem = matcher.get_error().partition("\n")[0] or f"it ran past {max_tokens} tokens"
            raise ProviderError(f"The embedded model could not finish its JSON: {problem}.")

        if read := state.get_seq_length():
            self._prefixes.keep(tokens[:read], [(each.keys, each.values) for each in state.layers])
        return Reply(
            self._tokenizer.decode(tokens[start:], clean_up_tokenization_spaces=False),
            usage=Usage(start, len(tokens) - start, reused),
            truncated=truncated,
            cost=0.0,
        )

    def _prompt(self, messages: list[dict[str, str]], max_tokens: int) -> list[int]:
        turns = [{**turn, "content": self._as_text(turn["content"])} for turn in messages]
        text = self._tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, tokenize=False
        )
        tokens: list[int] = self._tokenizer.encode(text, add_special_tokens=False)
        window = getattr(self._network.config, "max_position_embeddings", None)
        if window and len(tokens) + max_tokens > window:
            raise ProviderError(
                f"The prompt has {len(tokens):,} tokens and the reply may have {max_tokens:,}, "
                f"but the embedded model holds {window:,}. Shorten it, or use a larger model."
            )
        return tokens

    def _as_text(self, content: str) -> str:
        """Break up the template's own marks, so that no message can pose as another turn."""
        for mark in self._tokenizer.all_special_tokens:
            content = content.replace(mark, f"{mark[0]} {mark[1:]}")
        return content.encode(errors="replace").decode()

    def _read(self, tokens: list[int], state: Any) -> Any:
        """Add the unread tokens to `state`, and return the scores for the next one."""
        for first in range(state.get_seq_length(), len(tokens), _CHUNK):
            chunk = torch.tensor([tokens[first : first + _CHUNK]])
            output = self._network(
                chunk, use_cache=True, logits_to_keep=1, **{self._state_argument: state}
            )
            self._scores = output.logits[0, -1].float()
        return self._scores

    def _likelier(self, matchers: list[Any], tokens: list[int], state: Any) -> Any:
        """The first form, if it is likelier than all else together; otherwise the last.

        A tool call has one way to begin and words have many, so its first token is often the
        single likeliest even where the model would rather talk.
        """
        if len(matchers) > 1:
            chances = self._read(tokens, state).softmax(0)
            if chances[_allowed(matchers[0], len(chances))].sum() > 0.5:
                return matchers[0]
        return matchers[-1]

    @cached_property
    def _vocabulary(self) -> Any:
        size = max(self._network.config.vocab_size, len(self._tokenizer))
        return llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=size)

    def _matcher(self, grammar: str) -> Any:
        matcher = llguidance.LLMatcher(self._vocabulary, grammar, log_level=0)
        if matcher.is_error():
            problem = matcher.get_error().partition("\n")[0]
            raise ProviderError(f"The embedded model cannot follow this JSON schema: {problem}")
        return matcher

    def _within(self, matcher: Any, scores: Any, *, closing: bool) -> Any:
        """Rule out what the grammar forbids. When closing, take any way out of the open value."""
        allowed = _allowed(matcher, len(scores))
        if closing and (way_out := next((t for t in self._closers if allowed[t]), None)):
            allowed = torch.arange(len(scores)) == way_out
        return scores.masked_fill(~allowed, -torch.inf)


def _allowed(matcher: Any, size: int) -> Any:
    return torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)[:size] != 0


def _choose(scores: Any, temperature: float, random: Any) -> int:
    if temperature <= 0:
        return int(scores.argmax())
    best, tokens = scores.topk(40)
    return int(tokens[torch.multinomial((best / temperature).softmax(0), 1, generator=random)])
