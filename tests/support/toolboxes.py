"""A project's tools, called in this process."""

import io

from PIL import Image

from roadtest.core.config import read_toml
from roadtest.devices import Android, Web
from roadtest.tools import toolbox_for
from tests.support.trials import in_trial

GREET = '''
from roadtest import tool

@tool
def greet(name: str) -> str:
    """Grüße."""
    return f"Grüß dich, {name}"
'''


def png(size=(100, 50), colour="white"):
    Image.new("RGB", size, colour).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def picture(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def fake_device(kind="web", screen=None):
    """Every method notes its call in `calls`; `screenshot` gives `screen`."""
    base = {"web": Web, "android": Android}[kind]

    def method(name):
        async def call(self, *args):
            self.calls.append((name, *args))
            return screen or png() if name == "screenshot" else name

        return call

    methods = {name: method(name) for name in base.__abstractmethods__}
    return type("FakeDevice", (base,), {**methods, "kind": kind, "calls": []})()


class Tools:
    def __init__(self, project):
        self.project = project
        self.secrets = {}
        self.device = None
        self.notices = []

    def write(self, name, source):
        return self.project.write(f"utils/custom_tools/{name}", source)

    def configure(self, toml):
        self.project.write("roadtest.toml", toml)

    def use(self, work):
        """The result of `await work(toolbox)`."""

        async def attempt(trial):
            self.trial = trial
            trial.run.notice = self.notices.append
            return await work(await toolbox_for(trial.run, self.device))

        file = self.project.root / "roadtest.toml"
        settings = read_toml(file) if file.exists() else {}
        return in_trial(self.project.root, attempt, self.secrets, **settings)

    def load(self):
        async def itself(toolbox):
            return toolbox

        return self.use(itself)

    def names(self):
        return sorted(action.name for action in self.load())

    def call(self, name, /, **arguments):
        return self.use(lambda toolbox: toolbox.call(name, arguments))
