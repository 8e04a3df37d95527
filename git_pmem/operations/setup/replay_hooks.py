"""The hooks that speak up in a rebase or a cherry-pick. They never stop one."""

_SCRIPT = """\
#!/bin/sh
# git pmem: warns when {what} brings back a forgotten entry, or misplaces an edit.
{condition} || exit 0
git-pmem check --replay </dev/null >&2 || git-pmem --version >/dev/null 2>&1 ||
    echo "warning: git-pmem does not start: put it on PATH, or reinstall it" >&2
exit 0
"""
_IS_PICK = (
    "git rev-parse --quiet --verify CHERRY_PICK_HEAD >/dev/null && "
    'test ! -d "$(git rev-parse --git-path rebase-merge)"'
)

# A rebase is judged at its end, since it drops a commit that has become empty with no hook.
# Git LFS wants post-commit for itself, so a cherry-pick is judged just before its commit.
REPLAY_HOOKS = {
    "post-rewrite": _SCRIPT.format(what="a rebase", condition='test "$1" = rebase'),
    "prepare-commit-msg": _SCRIPT.format(what="a cherry-pick", condition=_IS_PICK),
}
