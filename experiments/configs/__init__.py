"""The shipped experiments, and the tree of Xu & Tenenbaum."""
