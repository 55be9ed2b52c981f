"""Colour spaces, hypothesis spaces and learners."""
