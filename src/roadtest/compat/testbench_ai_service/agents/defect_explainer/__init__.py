"""The built-in explainer."""
