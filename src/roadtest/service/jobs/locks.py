"""Locking a specification, writing into it, and leaving no lock behind."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from roadtest.service.context import ExecutionContext
from roadtest.service.jobs.ledger import Debt, Ledger
from roadtest.testbench.client import Client
from roadtest.testbench.richtext import with_block
from roadtest.testbench.transport import OutOfReach, TestBenchError
from roadtest.testbench.tree import Json, Selection, UserReference

log = logging.getLogger("roadtest.service")


class LockedByOther(TestBenchError):
    def __init__(self, uid: str, locker: UserReference) -> None:
        self.user = locker.name or locker.key
        super().__init__(f"{self.user} has locked {uid}.", 409)


@dataclass(frozen=True)
class Block:
    """HTML of ours, and whether it goes above what people wrote."""

    content: str
    on_top: bool


class Specification:
    """One field of a test case set, for one agent. Each write starts from a fresh read."""

    def __init__(
        self,
        testbench: Client,
        ledger: Ledger,
        context: ExecutionContext,
        job: str,
        details: Json,
        field: str,
        owner: str,
    ) -> None:
        self._testbench, self._ledger = testbench, ledger
        self._field, self._owner = field, owner
        who = job, context.user_key, context.project_key, context.tov_key, context.cycle_key
        what = details["spec"]["key"], details["uniqueID"], details["key"]
        self._debt = Debt(*who, *what, unlock=True, note=(field, f"{owner}:status"))
        self._owing = False

    async def lock(self, progress: Block | None) -> None:
        locker, spec = await _read(self._testbench, self._debt)
        debt = replace(self._debt, spec_key=spec["key"], unlock=locker is None)
        if earlier := self._ledger.debt(debt.user_key, debt.project_key, debt.spec_key):
            debt = replace(debt, unlock=earlier.unlock or debt.unlock, reviewer=earlier.reviewer)
        self._owe(debt)
        me = {"optional": debt.user_key}
        try:
            await _patch(self._testbench, debt, {"locker": me})
        except TestBenchError as error:
            if error.http_status != 409:
                raise
            # A designer may write only as the responsible user or as the reviewer.
            self._owe(replace(debt, reviewer={"optional": (spec.get("reviewer") or {}).get("key")}))
            await _patch(self._testbench, debt, {"locker": me, "reviewer": me})
        if progress:
            spec = (await self._testbench.set_details(debt.project_key, debt.set_key))["spec"]
            text = self._with_status(spec.get(self._field) or "", progress)
            await _patch(self._testbench, debt, {self._field: {"html": text, "images": []}})

    async def write(self, result: Block) -> None:
        """Put the result in place of any earlier one, and unlock."""

        def edit(text: str) -> str:
            return with_block(text, self._owner, result.content, on_top=result.on_top)

        if not self._owing:  # after a restart, the result may be there already
            _, spec = await _read(self._testbench, self._debt)
            if edit(text := spec.get(self._field) or "") == text:
                return
            await self.lock(None)
        await _settle(self._testbench, self._ledger, self._debt, edit)
        self._owing = False

    async def release(self, note: Block | None) -> None:
        """Unlock without a result, if that is still owed. An earlier result stays."""
        if self._owing:
            await settle(
                self._testbench, self._ledger, self._debt, lambda t: self._with_status(t, note)
            )

    def _with_status(self, text: str, note: Block | None) -> str:
        owner = f"{self._owner}:status"
        return with_block(text, owner, note.content, on_top=note.on_top) if note else text

    def _owe(self, debt: Debt) -> None:
        self._ledger.owe(debt)
        self._debt, self._owing = debt, True


async def settle(
    testbench: Client, ledger: Ledger, debt: Debt, edit: Callable[[str], str] = str
) -> None:
    """Pay a debt. It stays in the ledger only if another token or a later try may succeed."""
    try:
        await _settle(testbench, ledger, debt, edit)
    except OutOfReach:
        raise
    except TestBenchError as error:
        log.warning("%s cannot be tidied up. %s", debt.uid, error)
        if error.http_status in (404, 409):
            ledger.forget(debt)


async def settle_all(testbench: Client, ledger: Ledger, debts: Iterable[Debt]) -> None:
    async def attempt(debt: Debt) -> None:
        try:
            await settle(testbench, ledger, debt)
        except OutOfReach as error:
            log.warning("%s stays locked until its user's next request. %s", debt.uid, error)

    await asyncio.gather(*map(attempt, debts))


async def _settle(
    testbench: Client, ledger: Ledger, debt: Debt, edit: Callable[[str], str]
) -> None:
    locker, spec = await _read(testbench, debt)
    changes: Json = {}
    if debt.note:
        field, owner = debt.note
        if (text := edit(with_block(spec.get(field) or "", owner, None))) != spec.get(field):
            changes[field] = {"html": text, "images": []}
    if debt.unlock and locker:
        changes["locker"] = {"optional": None}
    if debt.reviewer and (spec.get("reviewer") or {}).get("key") == debt.user_key:
        changes["reviewer"] = debt.reviewer
    if changes:
        await _patch(testbench, debt, changes)
    ledger.forget(debt)


async def _read(testbench: Client, debt: Debt) -> tuple[UserReference | None, Json]:
    """The lock, which only the tree shows, and the texts. Raises if another user holds it."""
    where = Selection(debt.project_key, debt.tov_key, debt.cycle_key, debt.uid)
    node = (await testbench.tree(where)).root
    locker = node.spec.locker if node and node.spec else None
    if locker and locker.key != debt.user_key:
        raise LockedByOther(debt.uid, locker)
    if not debt.note:
        return locker, {}
    return locker, (await testbench.set_details(debt.project_key, debt.set_key))["spec"]


async def _patch(testbench: Client, debt: Debt, changes: Json) -> None:
    await testbench.update_specification(debt.project_key, debt.spec_key, changes)
