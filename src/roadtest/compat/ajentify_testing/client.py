"""The REST client."""

from roadtest.chat.ajentify.client import AjentifyClient

__all__ = ["AjentifyClient"]
