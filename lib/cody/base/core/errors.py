"""Failures that the user can mend. Each is one line that names the cause and the fix."""


class CodyError(Exception):
    """A wrong call or config."""

    exit_code = 2
    code = "invalid"  # a stable word, for programs

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = str(details.pop("code", self.code))
        self.details = details  # more fields for `--json`


class Refused(CodyError):
    """A check stands between the patch and the user's files."""

    exit_code = 7
    code = "refused"


class NotWaiting(CodyError):
    """The questions are already answered, or have expired."""

    exit_code = 9
    code = "not_waiting"
