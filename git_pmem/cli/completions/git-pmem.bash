# Git's own completion calls _git_pmem for `git pmem`.
_git_pmem() {
    local start=0 candidate
    while [[ $start -lt $COMP_CWORD && ${COMP_WORDS[start]} != *pmem ]]; do ((start += 1)); done
    COMPREPLY=()
    while IFS= read -r candidate; do
        COMPREPLY+=("$(printf '%q ' "$candidate")")
    done < <(git-pmem complete -- "${COMP_WORDS[@]:start+1:COMP_CWORD-start}" 2>/dev/null)
}
complete -o default -o nospace -F _git_pmem git-pmem
