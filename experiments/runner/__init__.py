"""Runs an experiment: on this machine, on an executor or on a cluster."""
