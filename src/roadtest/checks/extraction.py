"""Structured data from a conversation."""

from collections.abc import Sequence
from typing import Any, TypedDict

from roadtest.models import Message, Model, Request, ask_json, object_schema


class Parameter(TypedDict):
    name: str
    schema: dict[str, Any]


class Param:
    """Builds the fields that `extract` fills."""

    @staticmethod
    def string(name: str, description: str) -> Parameter:
        return _parameter(name, description, type="string")

    @staticmethod
    def number(name: str, description: str) -> Parameter:
        return _parameter(name, description, type="number")

    @staticmethod
    def boolean(name: str, description: str) -> Parameter:
        return _parameter(name, description, type="boolean")

    @staticmethod
    def array(name: str, description: str, items: Parameter) -> Parameter:
        return _parameter(name, description, type="array", items=items["schema"])

    @staticmethod
    def object(name: str, description: str, children: Sequence[Parameter]) -> Parameter:
        return _parameter(name, description, **_schema_of(children))

    @staticmethod
    def enum(name: str, description: str, values: Sequence[str]) -> Parameter:
        return _parameter(name, description, type="string", enum=list(values))


async def extract(
    parameters: Sequence[Parameter], prompt: str, model: str | Model | None = None
) -> dict[str, Any]:
    """The model's values for `parameters`, validated, so that the string "false" is never true."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    schema = _schema_of(parameters)

    def parse(data: Any) -> dict[str, Any]:
        if problem := best_match(Draft202012Validator(schema).iter_errors(data)):
            raise ValueError(f"{problem.json_path}: {problem.message}")
        return dict(data)

    request = Request([Message("user", prompt)], schema=schema)
    return await ask_json(request, parse, purpose="extract", model=model)


def _parameter(name: str, description: str, /, **schema: Any) -> Parameter:
    return {"name": name, "schema": {**schema, "description": description}}


def _schema_of(parameters: Sequence[Parameter]) -> dict[str, Any]:
    return object_schema({parameter["name"]: parameter["schema"] for parameter in parameters})
