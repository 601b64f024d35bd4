"""Calling models. `ask` is the one way in: it adds retries, prices, budget and recording."""

from roadtest.models.base import (
    Image,
    Message,
    Model,
    Reply,
    Request,
    ToolCall,
    ToolSpec,
    Usage,
    is_embedded,
)
from roadtest.models.calls import ask
from roadtest.models.connection import Connection
from roadtest.models.registry import (
    NO_MODEL,
    build_model,
    check_model,
    default_judge,
    default_model,
    model_for,
)
from roadtest.models.structured import MalformedReply, ask_json, object_schema

__all__ = [
    "NO_MODEL",
    "Connection",
    "Image",
    "MalformedReply",
    "Message",
    "Model",
    "Reply",
    "Request",
    "ToolCall",
    "ToolSpec",
    "Usage",
    "ask",
    "ask_json",
    "build_model",
    "check_model",
    "default_judge",
    "default_model",
    "is_embedded",
    "model_for",
    "object_schema",
]
