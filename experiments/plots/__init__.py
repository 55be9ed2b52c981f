"""The public plots, and their style.

Each plot takes tidy data, an optional `ax` and `legend`, returns the axes, and leaves Matplotlib's
style as it is. `docs/guide/figures.md` shows them, and `__init__.pyi` says where each one lives.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
