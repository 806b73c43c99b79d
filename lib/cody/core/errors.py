"""Failures that the user can mend. Each is one line that names the cause and the fix."""


class CodyError(Exception):
    """A wrong call or config."""

    exit_code = 2

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details  # more fields for `--json`


class Refused(CodyError):
    """A check stands between the patch and the user's files."""

    exit_code = 7


class NotWaiting(CodyError):
    """The questions are already answered, or have expired."""

    exit_code = 9
