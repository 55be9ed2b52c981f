"""Compiled twins of plain functions. They change no result, and `twins.py` is the way in."""
