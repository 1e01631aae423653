"""For programs that run on a pseudo-terminal."""

import os
import re
import select

from testbed.waiting import TIMEOUT_SECONDS


def read_until(terminal, pattern):
    """Return all that was shown, up to the read in which `pattern` appeared."""
    shown = b""
    while not re.search(pattern.encode(), shown):
        assert select.select([terminal], [], [], TIMEOUT_SECONDS)[0], f"no {pattern!r} in {shown}"
        shown += os.read(terminal, 4096)
    return shown.decode(errors="replace")
