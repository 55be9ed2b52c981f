"""Names for the array types that signatures use, read-only views, and when two numbers tie."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Counts = NDArray[np.int32]
Indices = NDArray[np.uint32]
Array = TypeVar("Array", bound=NDArray[Any])

TIE = 1 - 1e-12
"""A value that reaches this part of the best one ties with it."""


def read_only(array: Array) -> Array:
    """A view through which a plug-in cannot change the model, or a table that runs share."""
    view = array.view()
    view.flags.writeable = False
    return view
