"""Where the static page goes, and whether it can be written there."""

from __future__ import annotations

import contextlib
from pathlib import Path

from cody.base.config.session import PAGE_ENDINGS
from cody.base.config.user import Config
from cody.base.core.errors import CodyError
from cody.base.core.files import KB, remove, write_atomically
from cody.base.messages import msg


def default_page(config: Config) -> Path:
    kept_current = config.settings.dashboard.path
    return (
        config.path(kept_current) if kept_current else Path(config.folders.state, "dashboard.html")
    )


def status_file(page: Path) -> Path:
    """The JSON file beside the page. `package.html` must not cost the user `package.json`."""
    if page.suffix.lower() not in PAGE_ENDINGS or page.is_dir():
        raise CodyError(msg("dashboard.page.bad_name", page=page))
    status = page.with_suffix(".json")
    with contextlib.suppress(FileNotFoundError), status.open("rb") as file:
        start = file.read(KB)
        if start and b'"reserved_usd"' not in start:
            raise CodyError(msg("dashboard.page.other_file", status=status))
    return status


def dashboard_warning(config: Config) -> str | None:
    """Why `dashboard.path` cannot be kept current, if it is set and cannot."""
    if not config.settings.dashboard.path:
        return None
    page = default_page(config)
    try:
        trial = status_file(page).with_suffix(".trial.tmp")
        write_atomically(trial, b"")
        with contextlib.suppress(FileNotFoundError):  # another process tried at the same time
            remove(trial)
    except (CodyError, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else str(error)
        return msg("dashboard.page.unwritable", page=page, cause=cause)
    return None
