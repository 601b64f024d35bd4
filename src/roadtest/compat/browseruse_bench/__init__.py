"""The import paths of browseruse-bench. Workers load these, so they need only pydantic."""
