"""The error that a user can put right."""


class InputError(ValueError):
    """Bad input: a file, an option or a device.

    The message names the place, what was found and what to do. The command line prints it
    without a traceback and exits with status 2.
    """
