"""The results folder: how it is written, resumed and read."""
