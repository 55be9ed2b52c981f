"""The one door from the plain model to `fast/`.

A function under `@has_twin` is the definition of what happens. Its twin in `fast/` gives the same
draws and words, and the same floats to 1e-9, in less time. `HUECHAIN_PLAIN=1` shuts the door.
"""

from collections.abc import Callable
from functools import cache, wraps
from importlib import import_module
from typing import Any, TypeVar, cast

from huechain.learners.fast import plain_only

Function = TypeVar("Function", bound=Callable[..., Any])


def has_twin(module: str) -> Callable[[Function], Function]:
    """Call the function of the same name in `fast/<module>.py` instead.

    Where a twin does not apply it gives `NotImplemented`, and the plain function runs after all.
    """

    def decorate(plain: Function) -> Function:
        @cache
        def twin() -> Any:
            # Imported at the first call, since Numba takes a second to load.
            twins = import_module(f"huechain.simulation.fast.{module}")
            return getattr(twins, plain.__name__.lstrip("_"))

        @wraps(plain)
        def twin_or_plain(*arguments: Any) -> Any:
            result = NotImplemented if plain_only() else twin()(*arguments)
            return plain(*arguments) if result is NotImplemented else result

        return cast(Function, twin_or_plain)

    return decorate
