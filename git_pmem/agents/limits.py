"""How much one hook may say. Claude Code replaces longer output with a preview."""

HOOK_LIMIT = 10_000


def units(text: str) -> int:
    """It counts in UTF-16."""
    return len(text.encode("utf-16", "replace")) // 2 - 1  # less the byte order mark
