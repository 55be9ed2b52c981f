"""From a config file to checked settings. Nothing here loads Mesa, Numba or seaborn."""
