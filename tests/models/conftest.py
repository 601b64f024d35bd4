from tests.support.model_calls import providers

__all__ = ["providers"]
