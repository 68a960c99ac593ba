"""The error that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input: a file, an option or a device.

    The message names the place, what was found and what to do. The command line prints it
    without a traceback and exits with status 2.
    """


@contextmanager
def prefixed(place: str) -> Iterator[None]:
    """Puts the file and key in front of an InputError from code that does not know them."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}{error}") from None
