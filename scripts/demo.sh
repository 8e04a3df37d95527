#!/bin/sh
# Runs the tutorial's commands, for real, in a scratch repository.
set -eu
tutorial=$(cd "$(dirname "$0")/.." && pwd)/docs/tutorial.md
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PMEM_HOME="$scratch/global" XDG_STATE_HOME="$scratch/state" XDG_CACHE_HOME="$scratch/cache"
export GIT_CONFIG_GLOBAL="$scratch/gitconfig" GIT_CONFIG_NOSYSTEM=1
git config --global user.name Demo
git config --global user.email demo@example.invalid

# A heading, or a command with the status that its output there implies.
awk '
    function flush() { if (command != "") print status, command; command = "" }
    /^```/ { flush(); is_console = /console/; next }
    !is_console && /^## / { print "heading", substr($0, 4) }
    is_console && /^\$ / { flush(); command = substr($0, 3); status = 0 }
    is_console && /^(failed: |CONFLICT )/ { status = 1 }
' "$tutorial" >steps

while read -r expected step <&3; do
    if [ "$expected" = heading ]; then
        printf '\n=== %s ===\n' "$step"
        continue
    fi
    printf '\n$ %s\n' "$step"
    status=0
    # Without a terminal to read from, `init` asks nothing.
    eval "$step" </dev/null 2>&1 || status=$?
    if [ "$status" != "$expected" ]; then
        echo "That should have ended with status $expected." >&2
        exit 1
    fi
done 3<steps
