"""The words that every job shares: case, trial, transcript, verdict, settings and secrets."""
