"""What `/cody-apply` runs: `apply`, or `land` where patches have to be merged first."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.client import Client

_VALUED = ("--force-check", "--only", "--branch")
_APPLY_ALONE = ("--force-check", "--only")  # `land` has no such option


def apply_arguments(client: Client, words: list[str]) -> list[str]:
    """The arguments of `cody`. They name the run, so that the user's word is for this very one."""
    pairs = zip(["", *words], words, strict=False)
    named = [word for before, word in pairs if word[:1] != "-" and before not in _VALUED]
    if named[1:] or "--all" in words or "--proven" in words:
        return ["land", *words]
    if not named:
        named = [client.show(with_patch=True).run_id]
        words = [*named, *words]
    can_land = not any(word.startswith(_APPLY_ALONE) for word in words)
    return ["land" if can_land and _has_drifted(client, named[0]) else "apply", *words]


def _has_drifted(client: Client, run_id: str) -> bool:
    from cody.core.errors import CodyError
    from cody.proof.check import DRIFT

    try:
        return any(finding.rule == DRIFT for finding in client.check(run_id).findings)
    except CodyError:  # `apply` will say why
        return False
