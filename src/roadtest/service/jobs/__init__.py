"""A job is one trigger's run, with what it takes to finish it after a crash."""
