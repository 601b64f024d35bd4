"""What runs beside the agent, in its own process and virtual environment.

roadtest is not installed there, so this package imports only the standard library and pydantic.
An adapter may import its own SDK, inside a function.
"""
