"""What decides a trial: assertions by code, judgments by a model, and extraction."""
