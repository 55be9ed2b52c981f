"""The live page: a server, and for each tab a process that holds a model."""
