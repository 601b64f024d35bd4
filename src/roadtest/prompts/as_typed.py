"""YAML whose values stay as they were typed, for a schema to give them their types."""

from pathlib import Path
from typing import Any

import yaml

from roadtest.core.errors import ConfigError
from roadtest.core.files import read_text


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """YAML's own guesses would turn 007 into 7, 12.50 into 12.5 and the choice `no` into False."""


for _kind in ("bool", "int", "float", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _Loader.construct_yaml_str)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(read_text(path), _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        reason = " ".join(str(error).replace('in "<unicode string>", ', "in ").split())
        raise ConfigError(f"{path} is not valid YAML: {reason}") from None
