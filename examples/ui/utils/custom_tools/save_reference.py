"""The short form. Fonts differ between machines, so this example takes its own reference."""

from pathlib import Path

from roadtest import Computer, tool


@tool
def save_reference(name: str, computer: Computer) -> str:
    """Save the screen as results/references/NAME, to compare with later."""
    path = Path("results/references") / Path(name).name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(computer.screenshot())
    return f"Saved {path.as_posix()}."
