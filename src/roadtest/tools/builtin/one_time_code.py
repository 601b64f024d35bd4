"""Codes for two-factor sign-in, as an authenticator app makes them (RFC 6238)."""

import asyncio
import base64
import hmac
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from roadtest.core.context import RunContext
from roadtest.tools.builtin.define import NotDone, define, schema
from roadtest.tools.definition import Definition

# A code with less time left than this would expire before it is typed.
_SECONDS_TO_TYPE = 5


@dataclass(frozen=True, slots=True)
class Authenticator:
    key: bytes
    digits: int
    period: int
    algorithm: str

    @classmethod
    def parse(cls, text: str) -> "Authenticator":
        """From a Base32 key, or from the `otpauth://` address in an enrolment QR code."""
        given = dict(parse_qsl(urlsplit(text).query)) if "://" in text else {"secret": text}
        letters = re.sub(r"[\s=-]", "", given.get("secret", ""))
        key = base64.b32decode(letters + "=" * (-len(letters) % 8), casefold=True)
        digits, period = int(given.get("digits", 6)), int(given.get("period", 30))
        algorithm = given.get("algorithm", "sha1").lower()
        if not key or not 4 <= digits <= 10 or period < 1 or "://hotp" in text:
            raise ValueError("not a time-based key")
        if algorithm not in ("sha1", "sha256", "sha512"):
            raise ValueError("unknown algorithm")
        return cls(key, digits, period, algorithm)

    def code_at(self, moment: float) -> str:
        digest = hmac.digest(self.key, int(moment // self.period).to_bytes(8), self.algorithm)
        start = digest[-1] & 0x0F
        number = int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF
        return str(number % 10**self.digits).zfill(self.digits)


def code_tools(run: RunContext, _: dict[str, Any]) -> Iterator[Definition]:
    async def code(given: dict[str, Any]) -> str:
        secret = run.secrets.get(given["secret"], given["secret"])
        try:
            # A name that is not set, such as MFAKEY, could pass for Base32 and give a wrong code.
            if secret not in run.secrets.values() and len(secret) < 16:
                raise ValueError("too short for a key")
            authenticator = Authenticator.parse(secret)
        except ValueError:
            raise NotDone(
                "That is neither a secret of this project, a Base32 key nor an otpauth://totp "
                "address. Set one with `roadtest secrets set NAME`, and give {NAME}."
            ) from None
        left = authenticator.period - time.time() % authenticator.period
        if left < min(_SECONDS_TO_TYPE, authenticator.period / 2):
            await asyncio.sleep(left + 0.05)
        return authenticator.code_at(time.time())

    takes = schema(["secret"], secret="The {NAME} of the secret that holds the authenticator key.")
    about = "Get the current one-time code for two-factor sign-in."
    yield define(run, "one_time_code", "one_time_code", about, takes, code)
