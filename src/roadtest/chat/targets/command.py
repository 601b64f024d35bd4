"""An agent that is a command. It is started for each turn, and answers on standard output."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

from roadtest.chat.targets.base import Target, fill, latest_user_text, new_messages
from roadtest.core import jsonio
from roadtest.core.errors import Failed
from roadtest.core.processes import run_process
from roadtest.core.transcript import NoteEvent
from roadtest.models import Message


class CommandTarget(Target):
    async def respond(self, history: Sequence[Message]) -> AsyncIterator[Message]:
        config, inputs = self.config, self.inputs
        command = [fill(part, inputs.prompt_args) for part in config.command or ()]
        as_text = config.input == "text"
        sent = (
            latest_user_text(history).encode() if as_text else jsonio.dumps(self.payload(history))
        )
        env = {
            **await child_environment(self),
            "ROADTEST_CONVERSATION_ID": self.context_id or "",
            "ROADTEST_PROMPT_ARGS": jsonio.dumps(inputs.prompt_args).decode(),
        }
        root = self.trial.run.settings.root
        done = await run_process(command, stdin=sent + b"\n", cwd=root, env=env)
        if errors := done.stderr.decode(errors="replace").strip():
            self.trial.transcript.add(
                NoteEvent("stderr", self.trial.run.redactor.text(errors)[-8000:])
            )
        if done.code:
            last = errors.splitlines()[-1][:300] if errors else ""
            raise Failed(f"The agent's command ended with code {done.code}. {last}".strip())
        answer: object = done.stdout.decode(errors="replace").strip()
        with suppress(ValueError):
            if _holds_messages(parsed := jsonio.loads(done.stdout)):
                answer = parsed
        for message in new_messages(answer, history):
            yield message


async def child_environment(target: Target) -> dict[str, str]:
    """The environment for an agent's process, pointed at the gateway where that is wanted."""
    wanted = target.config.gateway
    if not (target.trial.run.settings.mode != "live" if wanted is None else wanted):
        return dict(os.environ)
    from roadtest.models.gateway import gateway_for

    return {**os.environ, **(await gateway_for(target.trial)).env}


def _holds_messages(data: object) -> bool:
    """Other JSON is simply what the agent said."""
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict) and not first.keys().isdisjoint({"role", "messages", "choices"})
