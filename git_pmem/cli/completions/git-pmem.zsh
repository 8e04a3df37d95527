# Zsh's completion for git calls _git-pmem for `git pmem`.
_git-pmem() {
    local -a candidates
    candidates=(${(f)"$(git-pmem complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    compadd -a candidates || _files
}
compdef _git-pmem git-pmem
