#!/usr/bin/env bash
# The GitHub Action's work. BASE and STRICT are its inputs.
set -euo pipefail

options=(--format github)
if [ "$STRICT" = true ]; then options+=(--strict); fi
if [ -z "$BASE" ]; then exec git pmem check --rev HEAD "${options[@]}"; fi

# The default checkout has one commit and no base branch.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
fi
if ! base=$(git rev-parse --quiet --verify "refs/remotes/origin/$BASE"); then
    git fetch --quiet --no-tags -- origin "${BASE#origin/}"
    base=$(git rev-parse FETCH_HEAD)
fi

# A file that cannot be read fails the diff; the check below says why.
git pmem diff "$base...HEAD" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
git pmem check --base "$base" "${options[@]}"
