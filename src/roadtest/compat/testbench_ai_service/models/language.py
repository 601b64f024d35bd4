"""The languages."""

from roadtest.service.config import LanguageOption

__all__ = ["LanguageOption"]
