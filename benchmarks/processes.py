"""Running a contestant as a whole process, and installing the peers."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROADTEST = str(Path(sys.executable).with_name("roadtest"))

PEERS = {
    "pydantic-evals": ["pydantic-evals==2.82.0", "pydantic-ai-slim[openai]==2.82.0"],
    "inspect-ai": ["inspect-ai==0.3.298", "openai"],
    "scenario": ["langwatch-scenario==1.6.0"],
    "deepeval": ["deepeval==4.3.1"],
    "browser-use": ["browser-use==0.13.14"],
}

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CALCULATE_COST": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "ERROR_REPORTING": "0",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "OTEL_SDK_DISABLED": "true",
    "SCENARIO_DISABLE_SIMULATION_REPORT_INFO": "1",
    "SCENARIO_HEADLESS": "true",
}


@dataclass(frozen=True)
class Cost:
    cpu: float
    """Seconds in the process and all that it started, start-up included."""
    wall: float
    megabytes: float

    @classmethod
    def median(cls, costs: Iterable["Cost"]) -> "Cost":
        columns = zip(*((cost.cpu, cost.wall, cost.megabytes) for cost in costs), strict=True)
        return cls(*map(statistics.median, columns))


def environment(env: Mapping[str, str]) -> dict[str, str]:
    """With none of the user's keys or settings."""
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
    return {**kept, **NO_TELEMETRY, **env}


def measured(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str]) -> Cost:
    """Run a command that has to succeed."""
    with tempfile.TemporaryFile() as output:
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env=environment(env), stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            raise RuntimeError(f"{command} failed:\n{output.read().decode()[-3000:]}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / unit)


def peer_bin(name: str) -> Path:
    """The `bin` folder of that peer's own environment, which is made on first use."""
    venv = Path.home() / ".cache" / "roadtest-bench" / name
    uv = Path(sys.executable).with_name("uv")
    if not venv.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, venv], check=True)
    install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", venv]
    if not (stamp := venv / "installed").exists() or stamp.read_text() != str(PEERS[name]):
        subprocess.run([*install, *PEERS[name]], check=True)
        stamp.write_text(str(PEERS[name]))
    return venv / "bin"
