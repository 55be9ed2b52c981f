"""Run experiments, read their results, and compare them with real languages.

Each name is imported when first used, so that `--help` and config errors wait for nothing.
`__init__.pyi` says where each one lives, to type checkers and to the loader alike.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
