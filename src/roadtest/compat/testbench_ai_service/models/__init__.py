"""Data classes."""
