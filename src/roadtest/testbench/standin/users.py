"""The stand-in's users and their tokens."""

import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import jwt

from roadtest.testbench.access import Claims, PermissionWithCode, bare, claims_of
from roadtest.testbench.standin.refusal import Refusal
from roadtest.testbench.tree import Json


@dataclass(frozen=True)
class User:
    key: str
    login: str
    roles: Mapping[str, Sequence[str]]
    """By project key."""

    @property
    def reference(self) -> Json:
        return {"key": self.key, "name": self.login}


def sample_users(project_key: str) -> list[User]:
    roles = {
        "manager": "TestManager",
        "designer": "TestDesigner",
        "tester": "Tester",
        "reader": "ReadOnlyTestDesigner",
    }
    return [
        User(str(key), login, {project_key: [role]})
        for key, (login, role) in enumerate(roles.items(), 1)
    ]


class Accounts:
    """Every user's password is their login."""

    def __init__(self, users: Iterable[User]) -> None:
        self.users = {user.login: user for user in users}
        self._tokens: dict[str, tuple[User, float]] = {}
        self._signing_key = secrets.token_bytes(32)

    def session(self, login: str, token: str | None = None) -> str:
        token = token or secrets.token_urlsafe(24)
        self._tokens[token] = self.users[login], float("inf")
        return token

    def jwt(
        self,
        login: str,
        project: str | None,
        tov: str | None = None,
        cycle: str | None = None,
        permissions: Iterable[PermissionWithCode] = PermissionWithCode,
        seconds: float = 3600,
    ) -> str:
        expires = time.time() + seconds
        scope = {"proj": project, "tov": tov, "ccl": cycle}
        claims = {
            "sub": login,
            "jti": secrets.token_hex(8),
            "exp": int(expires),
            "scope": {name: key for name, key in scope.items() if key},
            "perms": sorted(map(int, permissions)),
        }
        token = jwt.encode(claims, self._signing_key)
        self._tokens[token] = self.users[login], expires
        return token

    def revoke(self, token: str) -> None:
        del self._tokens[token]

    def identify(self, authorization: str) -> tuple[User, Claims | None]:
        user, expires = self._tokens.get(bare(authorization), (None, 0.0))
        if not user or expires < time.time():
            raise Refusal(401, "The token is not valid, or has expired.")
        return user, claims_of(authorization)

    def by_key(self, key: str) -> User:
        for user in self.users.values():
            if user.key == key:
                return user
        raise Refusal(404, f"There is no user {key}.")
