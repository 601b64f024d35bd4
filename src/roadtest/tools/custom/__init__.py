"""The project's own tools: the files in `utils/custom_tools/`."""
