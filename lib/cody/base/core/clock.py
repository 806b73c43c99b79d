"""The one clock. Instants are seconds since the epoch, in UTC."""

import os
import time

from cody.base.core.errors import CodyError
from cody.base.core.paths import STATE_VARIABLE
from cody.base.messages import msg

SHIFT_VARIABLE = "CODY_AGENT_TIME_SHIFT_SEC"
HOUR = 3600
DAY = 24 * HOUR


def now() -> float:
    """The shift counts only beside a relocated state, so it can never move a real ledger."""
    shift = os.environ.get(SHIFT_VARIABLE) if os.environ.get(STATE_VARIABLE) else None
    try:
        return time.time() + float(shift or 0)
    except ValueError:
        raise CodyError(msg("config.bad_shift", name=SHIFT_VARIABLE, given=shift)) from None
