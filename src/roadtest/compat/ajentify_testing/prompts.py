"""The seven prompts by their names in capitals, with the project's overrides applied."""

from dataclasses import asdict
from pathlib import Path

from roadtest.chat.overrides import load_prompts

globals().update({name.upper(): text for name, text in asdict(load_prompts(Path.cwd())).items()})
