"""Which hook answers an event that reaches both a plugin's and the settings' own.

A host's files do not show which hooks it runs: that also depends on its folder, its options and
its policies. So the first to arrive claims the event, and only a hook that ran can silence another.
"""

import os
import time

from git_pmem.agents.event import Event
from git_pmem.entry.text import checksum
from git_pmem.errors import PmemError
from git_pmem.store.disk import locked
from git_pmem.store.places import make_private_directory, state_home

_KEPT_SECONDS = 10  # as long as a host waits for the other hook
_KEPT_CLAIMS = 200
_LOCK_SECONDS = 0.5


def claim(event: Event, part: int, *, is_plugin: bool) -> bool:
    """Return whether this hook answers. In doubt it does, since silence could lose a refusal."""
    if not event.session:
        return True
    marks = [event.session, event.agent, event.name, event.turn, str(part)]
    marks += [event.text("tool_use_id"), event.text("source")]
    key = checksum("\n".join(marks))
    path = os.path.join(state_home(), "claims")
    try:
        make_private_directory(state_home())
        with locked(f"{path}-lock", lambda: _LOCK_SECONDS), open(path, "a+b") as file:
            file.seek(0)
            claims = _recent(file.read())
            ours = b"%x %d" % (key, is_plugin)
            theirs = b"%x %d" % (key, not is_plugin)
            if any(line.startswith(theirs) for line in claims):
                return False
            claims.append(b"%s %d" % (ours, time.time()))
            file.truncate(0)
            file.write(b"\n".join(claims[-_KEPT_CLAIMS:]))
    except (OSError, PmemError):
        pass
    return True


def _recent(content: bytes) -> list[bytes]:
    now, lines = int(time.time()), []
    for line in content.splitlines():
        made = line.rpartition(b" ")[2][:20]
        if made.isdigit() and 0 <= now - int(made) <= _KEPT_SECONDS:
            lines.append(line)
    return lines
