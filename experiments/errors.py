"""What the package raises and warns of."""

import warnings


class InputError(ValueError):
    """Bad input. The message names the file, the key or row, and the remedy."""


class RunError(RuntimeError):
    """Some runs did not finish. The others are stored, and the same call takes up the rest."""


class InputWarning(UserWarning):
    """Input that was usable, but not whole or not as its author may have meant."""


def warn(message: str) -> None:
    """Tell the user of an `InputWarning`."""
    warnings.warn(message, InputWarning, stacklevel=2)
