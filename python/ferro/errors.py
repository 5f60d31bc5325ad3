"""The package's exception."""


class FerroError(RuntimeError):
    """Ferro cannot do what was asked. The message says why, and what to do."""
