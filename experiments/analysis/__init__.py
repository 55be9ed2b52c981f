"""Measures of naming systems: arrays and DataFrames in, DataFrames out."""

MEASURES = ("n_terms", "agreement", "complexity", "change", "coverage", "overlap")
