"""The error that every reader raises."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the place."""
