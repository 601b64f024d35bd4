"""The SDK's ready-made tools, on top of roadtest's built-in ones."""
