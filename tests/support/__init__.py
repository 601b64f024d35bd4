"""Fakes and shortcuts that tests share."""
