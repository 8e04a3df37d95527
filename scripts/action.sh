#!/usr/bin/env bash
# The GitHub Action's work. BASE, STRICT and NEW are its inputs.
set -euo pipefail

# In a container the checkout has another owner. It is trusted for this run alone, in a file,
# since older gits take safe.directory from nowhere else.
settings=$(mktemp -d)
trap 'rm -rf "$settings"' EXIT
mkdir "$settings/git"
config=$settings/git/config
git config --file "$config" include.path "${GIT_CONFIG_GLOBAL:-${XDG_CONFIG_HOME:-~/.config}/git/config}"
git config --file "$config" safe.directory "$(pwd -P)"
export XDG_CONFIG_HOME=$settings
if [ -n "${GIT_CONFIG_GLOBAL:-}" ]; then export GIT_CONFIG_GLOBAL=$config; fi

options=(--format github)
if [ "$STRICT" = true ]; then options+=(--strict); fi
if [ -z "$BASE" ]; then
    if [ "${NEW:-}" = true ]; then echo "There is no base to tell what is new, so all is checked."; fi
    git pmem check --rev HEAD "${options[@]}"
    exit
fi

# The default checkout has one commit and no base branch.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
fi
if ! base=$(git rev-parse --quiet --verify "refs/remotes/origin/$BASE"); then
    git fetch --quiet --no-tags -- origin "${BASE#origin/}"
    base=$(git rev-parse FETCH_HEAD)
fi

# A file that cannot be read fails the diff; the check below says why.
git pmem diff "$base...HEAD" --format markdown >"$settings/summary" || true

# GitHub drops a summary of over 1 MiB, so a longer one is cut at the end of a line.
most_bytes=1000000
if [ $(($(wc -c <"$settings/summary"))) -le "$most_bytes" ]; then
    cat "$settings/summary"
else
    head -c "$most_bytes" "$settings/summary" | LC_ALL=C sed '$d'
    printf '\nThe rest is cut off. To see all, run: git pmem diff %s...HEAD\n' "$base"
fi >>"$GITHUB_STEP_SUMMARY"

if [ "${NEW:-}" = true ]; then options+=(--new); fi
git pmem check --base "$base" "${options[@]}"
