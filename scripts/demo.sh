#!/bin/sh
# The main job, for real, in a scratch repository.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PMEM_HOME="$scratch/global" GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

show() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

git init --quiet --initial-branch=main project
cd project
git config user.name Demo
git config user.email demo@example.invalid

show 'git pmem init && git pmem install'
show 'git pmem write utc-only "Store every time in UTC" --kind constraint'
show 'git pmem write 连接池 "预取大于 1 时连接池会耗尽" --kind bug --detail "加大连接池无效"'
show 'git pmem summary'
show 'git add .ai && git commit --quiet -m "Start the memory"'
show 'yes "A build log, pasted by an agent." | head -n 800 >> .ai/memory.md'
if show 'git commit --all -m "Remember too much"'; then
    echo "The commit should have been blocked." >&2
    exit 1
fi
show 'git restore .ai && git pmem status'
