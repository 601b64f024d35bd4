"""Any server that speaks OpenAI's chat completions: gateways, vLLM, Ollama, llama.cpp."""

import os
from typing import Any

from roadtest.core import jsonio
from roadtest.core.errors import ConfigError, ProviderError
from roadtest.models import openai_wire
from roadtest.models.base import Message, Reply, Request
from roadtest.models.http import JsonClient
from roadtest.models.registry import Connection

# Ways to ask for JSON, best first. A server that refuses one is asked in the next from then on.
_JSON_MODES = ("json_schema", "json_object", "prompt")


class OpenAICompatible:
    def __init__(self, model: str, connection: Connection) -> None:
        base_url = connection.base_url or os.environ.get("OPENAI_BASE_URL")
        if not base_url:
            raise ConfigError(
                f"openai-compatible:{model} needs the server's address. "
                "Set OPENAI_BASE_URL, such as http://localhost:11434/v1."
            )
        key = connection.api_key or os.environ.get("OPENAI_API_KEY")
        self.name = f"openai-compatible:{model}"
        self.sees_images = connection.vision is not False
        self._model = model
        self._url = f"{base_url.rstrip('/')}/chat/completions"
        self._headers = {
            **({"Authorization": f"Bearer {key}"} if key else {}),
            **connection.headers,
        }
        self._client = JsonClient(connection.timeout)
        self._json_modes: tuple[str, ...] = _JSON_MODES

    async def complete(self, request: Request) -> Reply:
        *preferred, last = self._json_modes if request.schema else _JSON_MODES[:1]
        for mode in preferred:
            try:
                return await self._send(request, mode)
            except ProviderError as error:
                if error.http_status not in (400, 422, 501):
                    raise
        return await self._send(request, last)

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _send(self, request: Request, json_mode: str) -> Reply:
        data = await self._client.call(
            "POST", self._url, self._body(request, json_mode), self._headers
        )
        if request.schema:
            self._json_modes = _JSON_MODES[_JSON_MODES.index(json_mode) :]
        try:
            return openai_wire.decode_reply(data)
        except ValueError as error:
            raise ProviderError(
                f"{self._url} did not answer with a chat completion: {error}.", transient=True
            ) from error

    def _body(self, request: Request, json_mode: str) -> dict[str, Any]:
        messages = list(request.messages)
        body: dict[str, Any] = {"model": self._model}
        if request.schema and json_mode == "json_schema":
            named = {"name": "reply", "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        elif request.schema:
            shape = jsonio.dumps(request.schema).decode()
            order = f"Reply with one JSON object and nothing else. Its JSON Schema: {shape}"
            if messages[0].role == "system":
                order = f"{messages.pop(0).text}\n\n{order}"
            messages.insert(0, Message("system", order))
            if json_mode == "json_object":
                body["response_format"] = {"type": "json_object"}
        body["messages"] = openai_wire.encode_messages(messages)
        if request.tools:
            body["tools"] = [openai_wire.encode_tool(tool) for tool in request.tools]
            if request.require_tool:
                body["tool_choice"] = "required"
        if request.temperature is not None:
            body["temperature"] = request.temperature
        if request.max_tokens is not None:
            body["max_tokens"] = request.max_tokens
        return {**body, **request.options}
