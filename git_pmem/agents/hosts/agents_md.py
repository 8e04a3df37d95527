"""Any agent that reads AGENTS.md and can run commands."""

from typing import TYPE_CHECKING

from git_pmem.agents.hosts.host import Host
from git_pmem.entry.layout import OUR_BLOCK

if TYPE_CHECKING:
    from pathlib import Path

    from git_pmem.agents.wire import Wiring

# Prettier is kept off the text, since its settings could ask for any wrapping.
_TEXT = """\
<!-- prettier-ignore-start -->

## Project memory

This project keeps long-term memory in `.ai/`. If it is not in your context, \
run `git pmem summary` now, and obey its constraints.

- Before you debug or redesign, run `git pmem search "WORDS"`.
- When you learn a lasting rule, decision, cause or open task, run \
`git pmem write ID "One sentence" --kind constraint|decision|task|bug|fact --path FILE`. \
Add `--tried "what failed, and why"` for a failed fix. Reuse an id to update it.
- When an entry proves wrong, run `git pmem correct ID invalidated --reason "WHY"`.

<!-- prettier-ignore-end -->
"""


class AgentsMd(Host):
    name = "agents-md"
    needs_server = False

    def wiring(self, root: "Path | None") -> "Wiring":
        from git_pmem.agents import wire

        block = wire.marked_block(OUR_BLOCK[0], _TEXT, OUR_BLOCK[1])
        return wire.Wiring({root / "AGENTS.md": block} if root else {}, {})


HOST = AgentsMd()
