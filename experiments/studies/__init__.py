"""Published and reference results, one module each."""
