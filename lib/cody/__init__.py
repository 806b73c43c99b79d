"""Hand Claude Code tasks to a worker that is paid from prepaid API credit."""

__version__ = "0.2.0"
__all__ = ["AskResult", "Client", "CodyError", "RunView", "StatusView", "ask"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cody.library import AskResult, Client, CodyError, RunView, StatusView, ask


def __getattr__(name: str) -> object:
    """Loaded on first use: every hook imports this package, and cannot afford pydantic."""
    if name not in __all__:
        raise AttributeError(f"module 'cody' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("cody.library"), name)
