"""Dowman's learner as the paper gives it: a prior, a likelihood and a posterior."""
