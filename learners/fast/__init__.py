"""Compiled twins of the learners. Nothing here changes a result: it only saves time.

`twins.py` has the one table that says when each applies. This file alone loads no Numba.
"""

import os


def plain_only() -> bool:
    """Whether `HUECHAIN_PLAIN=1` asks for the plain NumPy core, without any compiled twin."""
    return os.environ.get("HUECHAIN_PLAIN", "") not in ("", "0")
