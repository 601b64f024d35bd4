"""Replies that are kept: in `recordings/` for `--replay`, and in a run's journal for `--resume`."""
