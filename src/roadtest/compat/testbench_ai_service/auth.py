"""Who triggered an agent."""

from roadtest.service.callers import AuthInfo, AuthType

__all__ = ["AuthInfo", "AuthType"]
