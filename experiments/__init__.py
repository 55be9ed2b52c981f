"""Configs, the runner and results."""
